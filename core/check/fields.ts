export const NUMBER_FIELDS = [
  "liquidity_usd",
  "order_usd",
  "price_impact_bps",
  "slippage_bps",
  "buy_tax_bps",
  "sell_tax_bps",
  "classified_top10_pct",
] as const;

export const FLAG_FIELDS = [
  "source_verified",
  "sell_simulation_passed",
  "permissions_reviewed",
  "dangerous_permissions",
  "provider_conflict",
  "finalized",
] as const;

export const TIME_FIELDS = ["market_observed_at", "security_observed_at"] as const;

/** A field's index here is its slot in wasm/layout.ts. */
export const FIELDS = [
  "token_address",
  "chain_id",
  "evidence_ids",
  ...NUMBER_FIELDS,
  ...FLAG_FIELDS,
  ...TIME_FIELDS,
] as const;

export type Field = (typeof FIELDS)[number];
export type NumberField = (typeof NUMBER_FIELDS)[number];
type FlagField = (typeof FLAG_FIELDS)[number];
export type TimeField = (typeof TIME_FIELDS)[number];

/** The evidence about one token. Null means unknown, and any unknown abstains. */
export type Packet = {
  token_address: string | null;
  chain_id: number | null;
  evidence_ids: string[] | null;
} & Record<NumberField, number | null> &
  Record<FlagField, boolean | null> &
  Record<TimeField, string | null>;
