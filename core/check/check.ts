import { CHAIN_ID, EVIDENCE_IDS, TOKEN_ADDRESS } from "../../wasm/layout.ts";
import { messageOf } from "../base/errors.ts";
import type { Instant } from "../base/instant.ts";
import { QUOTE } from "../base/json/ascii.ts";
import { bytes, loadInput, textBetween } from "../base/json/input.ts";
import { stringBetween } from "../base/json/scan.ts";
import { judge } from "./judge.ts";
import type { CheckPolicy } from "./limits.ts";
import { type CheckResult, coverageOf, inputErrorResult, NOT_AN_OBJECT, resultOf } from "./result.ts";
import { firstRule, RULES, type Rule } from "./rules.ts";
import { scanned, scanPacket } from "./scan-packet.ts";
import { idsBetween, plainIds } from "./values.ts";

/** Checks one packet, given as JSON text or as its bytes. It never throws. */
export function checkPacket(input: string | Uint8Array, now: Instant, policy: CheckPolicy): CheckResult {
  try {
    loadInput(input);
    return scanPacket() ? scannedResult(judge(now, policy.evidence), policy) : notAnObject(policy);
  } catch (error) {
    return inputErrorResult(messageOf(error), policy.version);
  }
}

export function notAnObject(policy: CheckPolicy): CheckResult {
  return resultOf(null, [], policy.version, [NOT_AN_OBJECT], 0);
}

/** The result for the packet just scanned, given the mask of the rules that it failed. */
export function scannedResult(failed: number, policy: CheckPolicy): CheckResult {
  const reasons: string[] = [];
  for (let rest = failed; rest !== 0; rest &= rest - 1) reasons.push((RULES[firstRule(rest)] as Rule).reason);
  const ids = (failed >> EVIDENCE_IDS) & 1 ? [] : evidenceIds();
  return resultOf(tokenKey(), ids, policy.version, reasons, coverageOf(scanned.presentCount));
}

function evidenceIds(): string[] {
  const { count, bounds } = plainIds;
  if (count === 0) return idsBetween(scanned.starts[EVIDENCE_IDS] as number, scanned.ends[EVIDENCE_IDS] as number);
  const ids = new Array<string>(count);
  for (let index = 0; index < count; index++)
    ids[index] = textBetween(bounds[index * 2] as number, bounds[index * 2 + 1] as number);
  return ids;
}

function tokenKey(): string | null {
  const start = scanned.starts[TOKEN_ADDRESS] as number;
  const end = scanned.ends[TOKEN_ADDRESS] as number;
  const isText = (scanned.present >> TOKEN_ADDRESS) & 1 && bytes[start] === QUOTE && end - start > 2;
  return isText ? `${chainLabel()}:${stringBetween(start, end)}` : null;
}

/** As Python prints the value, which is part of the wire format. */
function chainLabel(): string {
  if (!((scanned.present >> CHAIN_ID) & 1)) return "None";
  const start = scanned.starts[CHAIN_ID] as number;
  const end = scanned.ends[CHAIN_ID] as number;
  if (bytes[start] === QUOTE) return stringBetween(start, end);
  const written = textBetween(start, end);
  return written === "true" ? "True" : written === "false" ? "False" : written;
}
