import { INDENTED, type Layout, printedCoverage, quote } from "./layout.ts";
import { type CheckResult, isAboutPacket } from "./result.ts";

/** A result as the command prints it, final newline included. */
export function formatResult(result: CheckResult, layout: Layout = INDENTED): string {
  const { token_key: key, decision, field_presence_coverage: coverage } = result;
  return (
    layout.beforeKey +
    (key === null ? "null" : quote(key)) +
    layout.beforeIds +
    list(result.evidence_ids, layout) +
    layout.beforeVersion +
    quote(result.policy_version) +
    layout.beforeReasons[decision] +
    list(result.blocked_reasons, layout) +
    layout.beforeCoverage +
    (coverage === 0 && !isAboutPacket(result) ? "0" : printedCoverage(coverage)) +
    layout.ending[decision]
  );
}

function list(items: readonly string[], layout: Layout): string {
  if (items.length === 0) return "[]";
  let text = layout.openList + quote(items[0] as string);
  for (let index = 1; index < items.length; index++) text += layout.betweenItems + quote(items[index] as string);
  return text + layout.closeList;
}
