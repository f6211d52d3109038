import * as slot from "../../wasm/layout.ts";
import { decide, slots } from "../../wasm/module.ts";
import type { Instant } from "../base/instant.ts";
import type { EvidenceLimits } from "./limits.ts";
import { scanned } from "./scan-packet.ts";

let limitsInForce: EvidenceLimits | undefined;

/** The mask of the rules that the scanned packet fails. */
export function judge(now: Instant, limits: EvidenceLimits): number {
  if (limits !== limitsInForce) setLimits(limits);
  slots[slot.NOW] = now.seconds;
  slots[slot.NOW + slot.MICROS] = now.micros;
  return decide(scanned.present);
}

function setLimits(limits: EvidenceLimits): void {
  slots[slot.REQUIRED_CHAIN] = limits.chain_id;
  slots[slot.MARKET_MAX_AGE] = limits.market_max_age_seconds;
  slots[slot.SECURITY_MAX_AGE] = limits.security_max_age_seconds;
  slots[slot.MAX_FUTURE] = limits.max_future_seconds;
  slots[slot.MIN_LIQUIDITY] = limits.min_liquidity_usd;
  slots[slot.MAX_ORDER] = limits.max_order_usd;
  slots[slot.MAX_IMPACT] = limits.max_impact_bps;
  slots[slot.MAX_SLIPPAGE] = limits.max_slippage_bps;
  slots[slot.MAX_TAX] = limits.max_tax_bps;
  slots[slot.MAX_TOP_TEN] = limits.max_top10_pct;
  limitsInForce = limits;
}
