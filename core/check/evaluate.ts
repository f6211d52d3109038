import type { Instant } from "../base/instant.ts";
import { isPlainObject } from "../base/plain.ts";
import { checkPacket, notAnObject } from "./check.ts";
import { FIELDS } from "./fields.ts";
import type { CheckPolicy } from "./limits.ts";
import { type CheckResult, inputErrorResult } from "./result.ts";

/** Checks a packet that is already a value, by writing its own 18 fields for the one scanner. It never throws. */
export function evaluatePacket(packet: unknown, now: Instant, policy: CheckPolicy): CheckResult {
  let reading = "the packet";
  try {
    if (!isPlainObject(packet)) return notAnObject(policy);
    const members = FIELDS.filter((field) => Object.hasOwn(packet, field)).map((field) => {
      reading = field;
      return `"${field}":${written(packet[field])}`;
    });
    return checkPacket(`{${members.join(",")}}`, now, policy);
  } catch {
    return inputErrorResult(`${reading} holds a value that JSON cannot, such as a cycle`, policy.version);
  }
}

/** As `JSON.stringify` writes it, except that NaN and the infinities stay numbers, and a bigint is an integer. */
function written(value: unknown): string {
  return typeof value === "number" || typeof value === "bigint" ? String(value) : (JSON.stringify(value) ?? "null");
}
