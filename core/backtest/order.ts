// The order of events. Every tie is broken by what rows hold, never by where they stood in the file.
import { printable } from "../base/printable.ts";
import { fault, MAX_FAULTS, type StructuralFault } from "./faults.ts";
import type { Row } from "./rows.ts";

function byToken(a: Row, b: Row): number {
  if (a.token !== b.token) return a.token < b.token ? -1 : 1;
  return a.tieBreak < b.tieBreak ? -1 : a.tieBreak > b.tieBreak ? 1 : 0;
}

export function byDecision(a: Row, b: Row): number {
  return a.decidedSeconds - b.decidedSeconds || a.decidedMicros - b.decidedMicros || byToken(a, b);
}

/** Positions that resolve at one instant need no order among them: equity is measured after them all. */
export function byResolution(a: Row, b: Row): number {
  return a.resolvedSeconds - b.resolvedSeconds || a.resolvedMicros - b.resolvedMicros;
}

export function isResolvedBy(position: Row, decision: Row): boolean {
  return (position.resolvedSeconds - decision.decidedSeconds || position.resolvedMicros - decision.decidedMicros) <= 0;
}

/** The first rows that repeat an earlier row's token and decision time. `rows` are in order of decision. */
export function repeatedDecisions(rows: readonly Row[]): StructuralFault[] {
  const repeats: [again: Row, first: Row][] = [];
  for (let start = 0, end = 1; start < rows.length; start = end++) {
    while (end < rows.length && isSameDecision(rows[start] as Row, rows[end] as Row)) end++;
    if (end - start === 1) continue;
    const [first, ...others] = rows.slice(start, end).sort((a, b) => a.number - b.number);
    for (const again of others) repeats.push([again, first as Row]);
  }
  return repeats
    .sort(([a], [b]) => a.number - b.number)
    .slice(0, MAX_FAULTS)
    .map(([again, first]) => {
      const problem = `row ${first.number} has the same time and the same token, ${printable(again.token, 60)}`;
      return fault("E_EVIDENCE_MONOTONICITY", again.number, "decision_time", problem);
    });
}

function isSameDecision(a: Row, b: Row): boolean {
  return (
    a.decidedSeconds === b.decidedSeconds &&
    a.decidedMicros === b.decidedMicros &&
    a.token === b.token &&
    a.token !== ""
  );
}
