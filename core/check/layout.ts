import { asciiJson } from "../base/printable.ts";
import { type Decision, INVALIDATION, SUMMARIES, UNCERTAINTIES } from "./result.ts";

/** A result's fixed text, in the pieces between the values that change. */
export interface Layout {
  readonly beforeKey: string;
  readonly beforeIds: string;
  readonly beforeVersion: string;
  readonly beforeReasons: Readonly<Record<Decision, string>>;
  readonly beforeCoverage: string;
  readonly ending: Readonly<Record<Decision, string>>;
  readonly openList: string;
  readonly betweenItems: string;
  readonly closeList: string;
}

function layoutOf(newline: string, indent: string, colon: string): Layout {
  const member = (key: string) => `,${newline}${indent}"${key}"${colon}`;
  const item = newline + indent + indent;
  const list = (items: readonly string[]) => `[${item}${items.map(quote).join(`,${item}`)}${newline}${indent}]`;
  const byDecision = (text: (decision: Decision) => string[]) => ({
    RESEARCH: text("RESEARCH").join(""),
    ABSTAIN: text("ABSTAIN").join(""),
  });
  return {
    beforeKey: `{${member("token_key").slice(1)}`,
    beforeIds: member("evidence_ids"),
    beforeVersion: member("policy_version"),
    beforeReasons: byDecision((decision) => [member("decision"), quote(decision), member("blocked_reasons")]),
    beforeCoverage: member("field_presence_coverage"),
    ending: byDecision((decision) => [
      member("summary") + quote(SUMMARIES[decision]),
      member("uncertainties") + list(UNCERTAINTIES),
      member("invalidation") + list(INVALIDATION),
      `${member("execution_authorized")}false${newline}}\n`,
    ]),
    openList: `[${item}`,
    betweenItems: `,${item}`,
    closeList: `${newline}${indent}]`,
  };
}

const NEEDS_ESCAPE = /[^ !#-[\]-~]/;

export function quote(text: string): string {
  return NEEDS_ESCAPE.test(text) ? asciiJson(text) : `"${text}"`;
}

/** Python prints a float with its point. */
export function printedCoverage(coverage: number): string {
  return coverage === 1 ? "1.0" : coverage === 0 ? "0.0" : String(coverage);
}

export const INDENTED = layoutOf("\n", "  ", ": ");
export const ONE_LINE = layoutOf("", "", ":");
