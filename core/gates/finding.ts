import * as wasm from "../../wasm/module.ts";
import { type Decimal, divide, formatDecimal, powerOfTen } from "../base/decimal.ts";
import { type Fault, faultMessage } from "../base/shape/shape.ts";
import type { Severity } from "../policy/sections.ts";

export interface Finding {
  readonly code: string;
  readonly severity: Severity;
  /** A dotted path into the input; empty for the input as a whole. */
  readonly field: string;
  readonly message: string;
  /** What was seen. */
  readonly observed: string | null;
  /** What would pass. */
  readonly limit: string | null;
}

export const INVALID_INPUT = "invalid_input";

type Shown = Decimal | bigint | number | boolean | string | null;

/** Given a gate's codes with their severities, returns the function that makes its findings. */
export function findingsOf<Code extends string>(severities: Readonly<Record<Code, Severity>>) {
  return (code: Code, field: string, message: string, observed: Shown, limit: Shown): Finding => ({
    code,
    severity: severities[code],
    field,
    message,
    observed: shown(observed),
    limit: shown(limit),
  });
}

export function invalidInput(fault: Fault): Finding {
  const { field, observed, expected } = fault;
  return { code: INVALID_INPUT, severity: "critical", field, message: faultMessage(fault), observed, limit: expected };
}

function shown(value: Shown): string | null {
  return value === null ? null : typeof value === "object" ? formatDecimal(value) : String(value);
}

const MAX_EXACT = 2n ** 53n;

/** Whether a value is over its inclusive limit, exactly. The WASM module decides whatever fits a machine number. */
export function exceeds(value: Decimal, limit: Decimal): boolean {
  const a = value.units * powerOfTen(limit.scale);
  const b = limit.units * powerOfTen(value.scale);
  const fits = a <= MAX_EXACT && b <= MAX_EXACT && a >= -MAX_EXACT && b >= -MAX_EXACT;
  return fits ? wasm.exceeds(Number(a), Number(b)) === 1 : a > b;
}

/** `part / whole` in hundredths (places 2) or basis points (places 4), rounded up so that it never seems to pass. */
export function shareOf(part: Decimal, whole: Decimal, places: 2 | 4): Decimal {
  return { units: divide(part, whole, places + 2, "up").units, scale: 2 };
}

/** The part of `whole` that a limit in hundredths (places 2) or basis points (places 4) allows. */
export function portion(whole: Decimal, limit: Decimal, places: 2 | 4): Decimal {
  return { units: whole.units * limit.units, scale: whole.scale + limit.scale + places };
}
