import type { Instant } from "../../../core/base/instant.ts";
import { printable } from "../../../core/base/printable.ts";
import { decodeUtf8 } from "../../../core/base/utf8.ts";
import { type Explanation, explain, type FieldReport } from "../../../core/check/explain.ts";
import type { CheckPolicy } from "../../../core/check/limits.ts";
import type { CheckResult } from "../../../core/check/result.ts";
import type { Host } from "../../host/host.ts";
import { print, say } from "../output.ts";
import { columns, listed, paragraphs, type Style, styleFor } from "../style.ts";

type Printer = (host: Host, input: string | Uint8Array, result: CheckResult, now: Instant, policy: CheckPolicy) => void;

export const printReport: Printer = (host, input, result, now, policy) => {
  print(host, checkReport(result, explain(input, result, now, policy.evidence), styleFor(host)));
};

export const printHints: Printer = (host, input, result, now, policy) => {
  for (const hint of explain(input, result, now, policy.evidence).hints) say(host, `hint: ${hint}`);
};

function checkReport(result: CheckResult, { fields, hints }: Explanation, style: Style): string {
  return paragraphs([
    [headline(result, style), style.dim(`policy ${printable(result.policy_version)}`)],
    fieldTable(fields, style),
    listed("Blocked by", result.blocked_reasons),
    listed("To mend", hints),
    [result.summary],
  ]);
}

/** One line for each of a batch's results. */
export function batchLines(results: Uint8Array, style: Style): string {
  return decodeUtf8(results).replace(/.+/g, (line) => {
    const result: CheckResult = JSON.parse(line);
    return `${headline(result, style)}  ${printable(result.blocked_reasons.join("; "))}`.trimEnd();
  });
}

function headline({ decision, token_key: key }: CheckResult, style: Style): string {
  const word = decision === "RESEARCH" ? style.good(decision) : style.bad(`${decision} `);
  return `${style.bold(word)}  ${key === null ? "(no token)" : printable(key, 80)}`;
}

function fieldTable(fields: readonly FieldReport[], style: Style): string[] {
  if (fields.length === 0) return [];
  const marks = { ok: style.good("ok"), failed: style.bad("FAIL"), skipped: style.dim("--") };
  const rows = fields.map(({ status, field, value, expected }) => [marks[status], field, value, expected]);
  const table = columns([["", "field", "value", "passes when"].map(style.dim), ...rows]);
  const skipped = fields.some(({ status }) => status === "skipped");
  return skipped
    ? [...table, style.dim("  --    not compared: limits apply only when all seven numbers are valid")]
    : table;
}
