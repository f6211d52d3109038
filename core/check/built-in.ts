import { formatInstant, type Instant } from "../base/instant.ts";
import type { Packet } from "./fields.ts";

/** A made-up token that passes every default rule at `now`. */
export function builtInPacket(now: Instant): Packet {
  return {
    chain_id: 56,
    token_address: "0x1111111111111111111111111111111111111111",
    evidence_ids: ["fixture:jade"],
    market_observed_at: formatInstant(now),
    security_observed_at: formatInstant(now),
    liquidity_usd: 420_000,
    order_usd: 50,
    price_impact_bps: 30,
    slippage_bps: 50,
    buy_tax_bps: 0,
    sell_tax_bps: 0,
    classified_top10_pct: 38,
    source_verified: true,
    sell_simulation_passed: true,
    permissions_reviewed: true,
    dangerous_permissions: false,
    provider_conflict: false,
    finalized: true,
  };
}
