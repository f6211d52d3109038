// The four columns that a row adds to its packet.
import { type Decimal, parseDecimal } from "../base/decimal.ts";
import { compareInstants, formatInstant, type Instant, parseInstant } from "../base/instant.ts";
import { COMMA, QUOTE } from "../base/json/ascii.ts";
import { bytes, textBetween } from "../base/json/input.ts";
import { skipColon, skipSpace, skipString, skipValue, stringBetween } from "../base/json/scan.ts";
import { printable } from "../base/printable.ts";
import { columnNamed, OUTCOME_COLUMNS, type OutcomeColumn } from "./columns.ts";
import type { FaultCode } from "./faults.ts";

export interface Outcome {
  readonly decided: Instant;
  readonly resolved: Instant;
  readonly entryPrice: Decimal;
  readonly exitPrice: Decimal;
}

export type Complain = (code: FaultCode, column: string | null, problem: string) => void;

export const TIME_ADVICE = "write the year first and give a zone, such as 2026-10-16T17:00:00Z";

/** Each column's JSON as written, or the empty string if it is absent. */
export type WrittenOutcome = Record<OutcomeColumn, string>;

/** Null after any complaint. Unless `given`, the values are found in the loaded object, whose syntax must be sound. */
export function readOutcome(complain: Complain, given?: WrittenOutcome): Outcome | null {
  const written = given ?? writtenValues(complain);
  if (written === null) return null;
  const decided = readTime("decision_time", written.decision_time, complain);
  const resolved = readTime("resolution_time", written.resolution_time, complain);
  const entryPrice = readPrice("entry_price", written.entry_price, complain);
  const exitPrice = readPrice("exit_price", written.exit_price, complain);
  if (decided && resolved && compareInstants(decided, resolved) >= 0) {
    const problem = `${formatInstant(resolved)} is not after the decision_time, ${formatInstant(decided)}`;
    complain("E_EVIDENCE_LOOKAHEAD", "resolution_time", problem);
    return null;
  }
  return decided && resolved && entryPrice && exitPrice && { decided, resolved, entryPrice, exitPrice };
}

function eachMember(visit: (key: string, start: number, end: number) => void): void {
  for (let at = skipSpace(skipSpace(0) + 1); bytes[at] === QUOTE; ) {
    const keyEnd = skipString(at);
    const start = skipColon(keyEnd);
    const end = skipValue(start, 1);
    visit(stringBetween(at, keyEnd), start, end);
    at = skipSpace(end);
    if (bytes[at] === COMMA) at = skipSpace(at + 1);
  }
}

function writtenValues(complain: Complain): WrittenOutcome | null {
  const written = { decision_time: "", resolution_time: "", entry_price: "", exit_price: "" };
  let repeated: string | undefined;
  eachMember((key, start, end) => {
    for (const column of OUTCOME_COLUMNS) {
      if (key !== column) continue;
      if (written[column] !== "") repeated = column;
      written[column] = textBetween(start, end);
    }
  });
  if (repeated === undefined) return written;
  complain("E_EVIDENCE_SCHEMA_MISMATCH", repeated, "the key appears twice; keep one");
  return null;
}

function readTime(column: OutcomeColumn, json: string, complain: Complain): Instant | null {
  const instant = json.startsWith('"') ? parseInstant(unquoted(json)) : null;
  if (instant === null) unreadable(column, json, `a timestamp with a zone; ${TIME_ADVICE}`, complain);
  return instant;
}

function readPrice(column: OutcomeColumn, json: string, complain: Complain): Decimal | null {
  const price = parseDecimal(json.startsWith('"') ? unquoted(json) : json);
  const isEntry = column === "entry_price";
  if (price === null) {
    const advice = isEntry ? "" : ", or 0 for a token that could not be sold";
    unreadable(column, json, `a decimal number such as 0.0125${advice}`, complain);
  } else if (price.units < (isEntry ? 1n : 0n)) {
    complain("E_EVIDENCE_RANGE", column, `${printable(json, 60)} must be ${isEntry ? "above 0" : "0 or more"}`);
    return null;
  }
  return price;
}

function unquoted(json: string): string {
  return json.includes("\\") ? JSON.parse(json) : json.slice(1, -1);
}

function unreadable(column: OutcomeColumn, json: string, expected: string, complain: Complain): void {
  if (json !== "") {
    complain(
      "E_EVIDENCE_TYPE",
      column,
      `${json === "null" ? "an empty value" : printable(json, 60)} is not ${expected}`,
    );
    return;
  }
  let advice = "";
  eachMember((key) => {
    if (columnNamed(key) === column) advice = `; rename "${printable(key, 60)}"`;
  });
  complain("E_EVIDENCE_SCHEMA_MISMATCH", column, `the key is missing${advice}`);
}
