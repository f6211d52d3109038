import { type Field, FLAG_FIELDS, NUMBER_FIELDS, TIME_FIELDS } from "./fields.ts";

export interface Rule {
  /** The words in `blocked_reasons`. */
  readonly reason: string;
  /** The stable code under which the `evidence` gate reports it. */
  readonly code: string;
  /** The fields that it reads. */
  readonly fields: readonly [Field, ...Field[]];
}

const rule = (reason: string, code: string, ...fields: [Field, ...Field[]]): Rule => ({ reason, code, fields });
const invalid = (field: Field) => rule(`Missing or invalid ${field}`, "missing_or_invalid_field", field);
const stale = (field: Field) => rule(`Stale or future ${field}`, "stale_or_future_evidence", field);
const required = (field: Field) => rule(`Required check failed: ${field}`, "required_check_failed", field);
const veto = (field: Field) => rule(`Risk veto: ${field}`, "risk_veto", field);

/** In the order in which reasons are listed. Entry n is bit n of the mask that the WASM module returns. */
export const RULES: readonly Rule[] = [
  rule("Invalid token address", "invalid_token_address", "token_address"),
  rule("Unsupported chain", "unsupported_chain", "chain_id"),
  rule("Missing valid evidence IDs", "missing_evidence_ids", "evidence_ids"),
  ...NUMBER_FIELDS.map(invalid),
  ...FLAG_FIELDS.map(invalid),
  ...TIME_FIELDS.flatMap((field) => [invalid(field), stale(field)]),
  rule("Liquidity below floor", "liquidity_below_floor", "liquidity_usd"),
  rule("Order outside allowed range", "order_outside_range", "order_usd"),
  rule("Excessive price impact", "excessive_price_impact", "price_impact_bps"),
  rule("Excessive slippage", "excessive_slippage", "slippage_bps"),
  rule("Excessive token tax", "excessive_token_tax", "buy_tax_bps", "sell_tax_bps"),
  rule("Holder concentration above ceiling", "holder_concentration", "classified_top10_pct"),
  required("source_verified"),
  required("sell_simulation_passed"),
  required("permissions_reviewed"),
  required("finalized"),
  veto("dangerous_permissions"),
  veto("provider_conflict"),
];

/** The index of the first rule in a mask. `mask & (mask - 1)` then drops it. */
export function firstRule(mask: number): number {
  return 31 - Math.clz32(mask & -mask);
}

/** Whether a reason is that something is missing or ill formed, and not that a value is unacceptable. */
export function isValidityReason(reason: string): boolean {
  return /^(Missing|Invalid|Unsupported|Packet) /.test(reason);
}
