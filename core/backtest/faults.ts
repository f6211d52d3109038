export const MAX_ROWS = 1_000_000;
export const MAX_FAULTS = 20;

export type FaultCode =
  | "E_EVIDENCE_ROWS_MISSING"
  | "E_EVIDENCE_TOO_MANY_ROWS"
  | "E_EVIDENCE_SCHEMA_MISMATCH"
  | "E_EVIDENCE_TYPE"
  | "E_EVIDENCE_RANGE"
  | "E_EVIDENCE_LOOKAHEAD"
  | "E_EVIDENCE_MONOTONICITY";

/** Something wrong with the data set's structure. One is enough to withhold the result. */
export interface StructuralFault {
  readonly code: FaultCode;
  /** The line of JSON Lines, or the row as a spreadsheet numbers it. Null if it is about the whole file. */
  readonly row: number | null;
  readonly column: string | null;
  readonly message: string;
}

export function fault(code: FaultCode, row: number | null, column: string | null, problem: string): StructuralFault {
  const place = row === null ? "" : `Row ${row}${column === null ? "" : `, column ${column}`}: `;
  return { code, row, column, message: `${place}${problem}.` };
}

export function tooManyRows(): StructuralFault {
  return fault(
    "E_EVIDENCE_TOO_MANY_ROWS",
    null,
    null,
    "The input is over the limit of 1,000,000 rows; split it by period",
  );
}

export function firstFaults(faults: readonly StructuralFault[]): StructuralFault[] {
  return faults.toSorted((a, b) => (a.row ?? 0) - (b.row ?? 0)).slice(0, MAX_FAULTS);
}
