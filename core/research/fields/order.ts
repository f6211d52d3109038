import { decimalOf } from "../../base/decimal.ts";
import type { Evidence } from "../evidence.ts";
import { field } from "../field.ts";
import { distance, exceeds, type Ratio, ratio, ratioOf, times, toNumber } from "../ratio.ts";
import { from, Gap, known } from "../reading.ts";

/** Prices move between the caller's reading and ours. */
const VALUE_TOLERANCE = ratio(2n, 100n);

export function orderFields({ question, swapUsd }: Evidence, maxOrderUsd: number) {
  const { orderUsd, slippageBps } = question;
  const slippage_bps = field(slippageBps, "The caller's tolerance.", { agent: slippageBps });
  if (swapUsd === undefined || orderUsd === undefined) {
    const order_usd = field(orderUsd ?? new Gap("no order size was given"), "The caller's order size.", {
      agent: orderUsd,
    });
    return { order_usd, slippage_bps };
  }
  const stated = ratioOf(decimalOf(orderUsd));
  const bearsOut = (worth: Ratio) =>
    !exceeds(distance(worth, stated), times(stated, VALUE_TOLERANCE)) &&
    !exceeds(worth, ratioOf(decimalOf(maxOrderUsd)));
  const worth = known(swapUsd);
  const order_usd = field(
    from(swapUsd, (worth) => (bearsOut(worth) ? orderUsd : toNumber(worth, 2, "up"))),
    "The caller's order size, if the swap's amount_in is worth within 2% of it and no more than the limit; otherwise that worth.",
    { node: worth && { amount_in_usd: toNumber(worth, 2, "up") } },
    [worth && !bearsOut(worth) && `amount_in is worth $${toNumber(worth, 2, "up")}, and the order says $${orderUsd}.`],
  );
  return { order_usd, slippage_bps };
}
