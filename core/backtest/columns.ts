import { foldName } from "../base/spelling.ts";
import { FIELDS } from "../check/fields.ts";

/** What a row adds to a packet. */
export const OUTCOME_COLUMNS = ["decision_time", "resolution_time", "entry_price", "exit_price"] as const;
export type OutcomeColumn = (typeof OUTCOME_COLUMNS)[number];

export const COLUMNS = [...FIELDS, ...OUTCOME_COLUMNS] as const;
export type Column = (typeof COLUMNS)[number];

const BY_FOLDED_NAME = new Map(COLUMNS.map((column) => [foldName(column), column]));

/** The column that a heading names, in any letter case and with any word separator: `Entry Price`, `entryPrice`. */
export function columnNamed(heading: string): Column | undefined {
  return BY_FOLDED_NAME.get(foldName(heading));
}
