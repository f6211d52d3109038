import { blame } from "../../core/base/errors.ts";
import { refuseUnknownOptions } from "../../core/base/options.ts";
import { chooseAccess } from "../http/access.ts";
import { createApp, type Handler, type LogEntry } from "../http/app.ts";
import { goOnline } from "../operations/online.ts";
import { operatorOf } from "../operations/operator.ts";
import { readPublicKeys, readSigningKey } from "../receipt/keys.ts";
import type { SourceSettings } from "../research/sources.ts";
import { type Options, policyFor } from "./options.ts";

export type { Handler, LogEntry };

export interface ServerOptions extends Pick<Options, "policy"> {
  /** A private key as PEM. With one, `validate` and `research` add a signed receipt. */
  key?: string;
  /** Further public keys that `verify` trusts, as one PEM text. */
  pubkey?: string;
  /** Turns research on, with these sources; `{}` takes the default ones. */
  online?: SourceSettings;
  /** The bearer token that callers must send. */
  token?: string;
  /** Lets anyone have receipts signed or run research, with no token. */
  public?: boolean;
  log?: (entry: LogEntry) => void;
}

/**
 * The service of `panda serve` as a function from Request to Response, for any server or Worker.
 * Throws a ConfigError on a bad option, and when there is a key or research but neither `token` nor `public`.
 *
 * @example Deno.serve(await createHandler({ policy, key, token }));
 */
export async function createHandler(options: ServerOptions = {}): Promise<Handler> {
  refuseUnknownOptions(options, ["policy", "key", "pubkey", "online", "token", "public", "log"]);
  const { key, pubkey, online, token, log } = options;
  const access = chooseAccess(
    { token, isPublic: options.public === true, onLoopback: false },
    key !== undefined || online !== undefined,
    "set a token (PANDA_TOKEN), or choose to be public (PANDA_PUBLIC=1)",
  );
  const policy = await naming("policy", async () => policyFor(options.policy));
  const signingKey = key === undefined ? undefined : await naming("key", () => readSigningKey(key));
  const oldKeys = pubkey === undefined ? [] : await naming("pubkey", () => readPublicKeys(pubkey));
  return createApp(operatorOf(policy, signingKey, oldKeys, online && goOnline(online, policy)), access, log);
}

function naming<T>(option: string, read: () => Promise<T>): Promise<T> {
  return read().catch((error) => Promise.reject(blame(option, error)));
}
