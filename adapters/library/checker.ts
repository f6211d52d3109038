import type { Time } from "../../core/base/instant.ts";
import { checkPacket } from "../../core/check/check.ts";
import { evaluatePacket } from "../../core/check/evaluate.ts";
import { DEFAULT_CHECK_POLICY } from "../../core/check/limits.ts";
import { formatFromPieces } from "../../core/check/pieces.ts";
import type { CheckResult } from "../../core/check/result.ts";
import { instantFor } from "./options.ts";

export type { Time } from "../../core/base/instant.ts";
export type { Packet } from "../../core/check/fields.ts";
export type { CheckResult, Decision } from "../../core/check/result.ts";

export interface CheckOptions {
  /** A fixed clock. The default is the host's. */
  now?: Time;
}

/**
 * Checks one evidence packet, given as JSON text or as a file's bytes. Bad evidence gives ABSTAIN; only misuse throws.
 *
 * @example
 * const result = check(await readFile("packet.json"));
 * if (result.decision === "ABSTAIN") console.log(result.blocked_reasons);
 */
export function check(input: string | Uint8Array, options?: CheckOptions): CheckResult {
  if (typeof input !== "string" && !(input instanceof Uint8Array)) {
    throw new TypeError("check() takes JSON text or a Uint8Array; for an object, use evaluate()");
  }
  return checkPacket(input, instantFor(options?.now), DEFAULT_CHECK_POLICY);
}

/**
 * Checks a packet that is already an object. Parsing has by then hidden `56.0` and repeated keys, so prefer `check`
 * when you have the text.
 *
 * @example evaluate({ ...packet, order_usd: 500 }).blocked_reasons // ["Order outside allowed range"]
 */
export function evaluate(packet: unknown, options?: CheckOptions): CheckResult {
  return evaluatePacket(packet, instantFor(options?.now), DEFAULT_CHECK_POLICY);
}

/**
 * The text that the command prints for a result, final newline included.
 *
 * @example process.stdout.write(format(check(text)));
 */
export function format(result: CheckResult): string {
  return formatFromPieces(result);
}
