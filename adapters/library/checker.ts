import { refuseUnknownOptions } from "../../core/base/options.ts";
import { checkPacket } from "../../core/check/check.ts";
import { evaluatePacket } from "../../core/check/evaluate.ts";
import { formatFromPieces } from "../../core/check/pieces.ts";
import type { CheckResult } from "../../core/check/result.ts";
import { instantFor, type Options, policyFor } from "./options.ts";

export type { Time } from "../../core/base/instant.ts";
export type { Packet } from "../../core/check/fields.ts";
export type { CheckResult, Decision } from "../../core/check/result.ts";

export { type Policy, type PolicyFile, parsePolicy } from "../../core/policy/policy.ts";
export type { Options } from "./options.ts";

const OPTIONS = ["now", "policy"];

/**
 * Checks one evidence packet, given as JSON text or as a file's bytes. Bad evidence gives ABSTAIN; only misuse throws.
 *
 * @example
 * const result = check(await readFile("packet.json"));
 * if (result.decision === "ABSTAIN") console.log(result.blocked_reasons);
 */
export function check(input: string | Uint8Array, options?: Options): CheckResult {
  if (typeof input !== "string" && !(input instanceof Uint8Array)) {
    throw new TypeError("check() takes JSON text or a Uint8Array; for an object, use evaluate()");
  }
  refuseUnknownOptions(options, OPTIONS);
  return checkPacket(input, instantFor(options?.now), policyFor(options?.policy));
}

/**
 * Checks a packet that is already an object. Parsing has by then hidden `56.0` and repeated keys, so prefer `check`
 * when you have the text.
 *
 * @example evaluate({ ...packet, order_usd: 500 }).blocked_reasons // ["Order outside allowed range"]
 */
export function evaluate(packet: unknown, options?: Options): CheckResult {
  refuseUnknownOptions(options, OPTIONS);
  return evaluatePacket(packet, instantFor(options?.now), policyFor(options?.policy));
}

/**
 * The text that the command prints for a result, final newline included.
 *
 * @example process.stdout.write(format(check(text)));
 */
export function format(result: CheckResult): string {
  return formatFromPieces(result);
}
