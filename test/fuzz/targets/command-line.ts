import assert from "node:assert/strict";
import { parseArgs } from "node:util";
import { parseArguments } from "../../../adapters/cli/arguments.ts";
import { command as check } from "../../../adapters/cli/commands/check.ts";
import { command as gate } from "../../../adapters/cli/commands/gate.ts";
import { command as verify } from "../../../adapters/cli/commands/verify.ts";
import { ConfigError } from "../../../core/base/errors.ts";
import { ACTIVE_TEXT } from "../oracles.ts";

const COMMANDS = { check, gate, verify };
const takesValue = (option) => option.value !== undefined || option.choices !== undefined;

/** Only the words are read: no command is run. */
export const commandLine = () => ({
  seeds: Object.entries(COMMANDS).flatMap(([name, { options, operands = [] }]) => {
    const spelled =
      (joint) =>
      ([flag, option]) =>
        `--${flag}${takesValue(option) ? joint + (option.choices?.[0] ?? "x") : ""}`;
    return [" ", "="].map((joint) => ({
      name,
      line: [...operands, ...Object.entries(options).map(spelled(joint))].join(" "),
    }));
  }),
  mutate: (mutator, { name, line }) => ({ name, line: mutator.text(line) }),
  check({ name, line }) {
    const [command, words] = [COMMANDS[name], line.split(" ")];
    let read;
    try {
      read = parseArguments(words, command, { env: () => undefined });
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      assert.doesNotMatch(error.message, ACTIVE_TEXT);
      return false;
    }
    // Node's parser has no option whose value may be left out.
    if (words.some((word) => command.options[word.slice(2)]?.implied !== undefined)) return true;
    const kinds = Object.entries(command.options).map(([flag, option]) => [
      flag,
      { type: takesValue(option) ? "string" : "boolean", multiple: true },
    ]);
    const { values, positionals } = parseArgs({ args: words, options: Object.fromEntries(kinds), strict: false });
    assert.deepEqual(read.operands, positionals);
    for (const flag of new Set([...Object.keys(command.options), ...Object.keys(values)])) {
      assert.equal(read.has(flag), flag in values);
      assert.deepEqual(read.all(flag), values[flag]?.filter((value) => value !== true) ?? []);
    }
    return true;
  },
});
