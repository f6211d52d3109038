import { ConfigError, UnfinishedError } from "../../core/base/errors.ts";
import type { Command } from "../cli/command.ts";
import { FORMAT_OPTION } from "../cli/options.ts";
import { failureOf } from "./chain/node.ts";
import { WALLET_OPTIONS } from "./wallet.ts";

const KEY_NOTE =
  "The key comes from the variable PANDA_PRIVATE_KEY, or from --keystore with its password in PANDA_KEYSTORE_PASSWORD.";

/** A command that opens a wallet. No error of the node's can print the node's URL through it. */
export function chainCommand(command: Command): Command {
  return {
    ...command,
    options: { ...command.options, ...WALLET_OPTIONS, format: FORMAT_OPTION },
    notes: [KEY_NOTE, ...(command.notes ?? [])],
    async run(args, host) {
      try {
        return await command.run(args, host);
      } catch (cause) {
        throw cause instanceof ConfigError ? cause : new UnfinishedError(failureOf(cause), { cause });
      }
    },
  };
}
