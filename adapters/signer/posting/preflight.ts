import { BSC_CHAIN_ID } from "../../../core/base/bsc.ts";
import { compare, type Decimal, decimalOf, formatDecimal, multiply } from "../../../core/base/decimal.ts";
import { ConfigError, UnfinishedError } from "../../../core/base/errors.ts";
import { exceeds, lessBps } from "../../../core/gates/arithmetic.ts";
import type { Finding } from "../../../core/gates/finding.ts";
import { type Verdict, verdictOf } from "../../../core/gates/result.ts";
import { runGate } from "../../../core/gates/run-gate.ts";
import { swapLimits } from "../../../core/gates/trade-limits.ts";
import type { Policy } from "../../../core/policy/policy.ts";
import type { Route } from "../../../core/settle/routing/route.ts";
import type { Head } from "../chain/read.ts";
import { blockingSettings } from "../policy.ts";
import { HOP_TOKENS } from "../settlement/desk.ts";
import { Market } from "../settlement/market.ts";
import type { Wallet } from "../wallet.ts";
import type { Order } from "./order.ts";

/** A tip up to this is fine for any order, since a tiny order still needs a tip that pays for the gas. */
const PLAUSIBLE_TIP_USD = 10;
const LEAST_ORDER_TO_TIP = decimalOf(10);

interface Worth {
  readonly tipUsd: Decimal | null;
  readonly orderUsd: Decimal | null;
  readonly outputUsd: Decimal | null;
}

interface Preflight {
  readonly quotedOut: bigint;
  readonly minOut: bigint;
  readonly verdict: Verdict;
  readonly findings: readonly Finding[];
  /** Why an agent with the same policy would leave the job. Other agents may have other limits. */
  readonly warnings: readonly string[];
}

/** Quotes the order, settles its minimum, and holds it to `units`, `slippage` and the trade limits. */
export async function preflight(
  { node, sender }: Wallet,
  head: Head,
  order: Order,
  policy: Policy,
): Promise<Preflight> {
  const { tokenIn, tokenOut, amountIn } = order;
  const age = Math.round(head.now() / 1000 - head.time);
  if (age > policy.intent.max_quote_age_seconds) {
    throw new UnfinishedError(`there is no fresh quote: the node's newest block is ${age} seconds old by this clock`);
  }
  const market = new Market(node, head);
  const trade = { tokenIn: tokenIn.address, tokenOut: tokenOut.address, amountIn };
  const route = await market.route(trade, HOP_TOKENS, await sender.gasPrice());
  if (route === null) throw new UnfinishedError("PancakeSwap has no route that takes this amount between these tokens");
  const worth = await worthOf(market, order, route);
  refuseOutsizedTip(worth);
  const quotedOut = route.amountOut;
  const minOut =
    order.minOut ?? lessBps(quotedOut, decimalOf(order.slippageBps ?? policy.slippage.max_slippage_bps), "up");

  const units = {
    ui_amount: formatDecimal({ units: amountIn, scale: tokenIn.decimals }),
    raw_amount: order.statedRawAmount ?? String(amountIn),
    decimals: tokenIn.decimals,
    chain_id: BSC_CHAIN_ID,
    token_address: tokenIn.address,
  };
  const slippage = {
    spot_out: String(await market.spotOut(route)),
    quoted_out: String(quotedOut),
    min_out: String(minOut),
    liquidity_usd: formatDecimal(await liquidityUsd(market, route, worth)),
    token_address: tokenOut.address,
  };
  const swap = {
    chain_id: BSC_CHAIN_ID,
    token_in: tokenIn.address,
    token_out: tokenOut.address,
    amount_in: amountIn,
    order_usd: worth.orderUsd,
  };
  const settings = blockingSettings(policy, head.now());
  const findings = [
    ...runGate("units", units, settings).findings,
    ...runGate("slippage", slippage, settings).findings,
    ...swapLimits(policy.position, "", swap),
  ];
  const warnings = warningsOf(worth, quotedOut, minOut, policy.intent);
  return { quotedOut, minOut, verdict: verdictOf(findings, settings.enforcement), findings, warnings };
}

/** What cannot be priced counts as none. */
async function liquidityUsd(market: Market, route: Route, { outputUsd }: Worth): Promise<Decimal> {
  if (outputUsd === null) return decimalOf(0);
  return { ...outputUsd, units: (outputUsd.units * (await market.liquidity(route))) / route.amountOut };
}

async function worthOf(market: Market, order: Order, route: Route): Promise<Worth> {
  const [tipUsd, inputUsd, outputUsd] = await Promise.all([
    market.saleUsd(order.tipToken.address, order.tip),
    market.worthUsd(order.tokenIn.address, order.amountIn),
    market.worthUsd(order.tokenOut.address, route.amountOut),
  ]);
  // Anyone can give the input a pool at a false price, but an order is worth no less than what it buys.
  const isUnderpriced = inputUsd === null || (outputUsd !== null && exceeds(outputUsd, inputUsd));
  return { tipUsd, orderUsd: isUnderpriced ? outputUsd : inputUsd, outputUsd };
}

/** An agent takes the tip within seconds, so a slip in it is as final as one in the minimum. */
function refuseOutsizedTip({ tipUsd, orderUsd }: Worth): void {
  if (tipUsd === null || orderUsd === null) return;
  if (!exceeds(multiply(tipUsd, LEAST_ORDER_TO_TIP), orderUsd) || !exceeds(tipUsd, decimalOf(PLAUSIBLE_TIP_USD)))
    return;
  throw new ConfigError(
    `the tip is worth over a tenth of the order, and over $${PLAUSIBLE_TIP_USD}: check --tip and --amount`,
  );
}

function warningsOf({ tipUsd, orderUsd }: Worth, quotedOut: bigint, minOut: bigint, limits: Policy["intent"]) {
  const warnings: string[] = [];
  if (tipUsd === null || compare(tipUsd, decimalOf(limits.min_tip_usd)) < 0) {
    warnings.push(`the tip would not sell for $${limits.min_tip_usd} (intent.min_tip_usd)`);
  }
  if (orderUsd !== null && compare(orderUsd, decimalOf(limits.max_order_usd)) > 0) {
    warnings.push(`the order is worth over $${limits.max_order_usd} (intent.max_order_usd)`);
  }
  if (lessBps(quotedOut, decimalOf(limits.max_slippage_bps), "down") < minOut) {
    warnings.push(`the minimum is within ${limits.max_slippage_bps} bps of the quote (intent.max_slippage_bps)`);
  }
  return warnings;
}
