import { asciiJson } from "../base/printable.ts";
import { type CheckResult, isAboutPacket, resultOf } from "./result.ts";

/** Spaces a level. With none, a result takes one line. */
export type Indent = 0 | 2;

/** A result as Python's `json.dumps` prints it, and a newline. */
export function formatResult(result: CheckResult, indent: Indent = 2): string {
  const { token_key, evidence_ids, policy_version, blocked_reasons, field_presence_coverage } = result;
  const text = asciiJson(
    resultOf(token_key, evidence_ids, policy_version, blocked_reasons, field_presence_coverage),
    indent,
  );
  // Python's coverage is a float, printed with its point, except where there was no packet to cover.
  return `${isAboutPacket(result) ? text.replace(/"field_presence_coverage": ?[01](?=,)/, "$&.0") : text}\n`;
}
