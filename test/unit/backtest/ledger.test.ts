import { expect, test } from "vitest";
import { parsePolicy } from "../../../core/policy/policy.ts";
import { row, syntheticRows, toJsonLines } from "../../support/backtest/rows.ts";
import { backtest } from "../../support/backtest/run.ts";

const trade = (token, decided, resolved, order_usd, exit_price, changes = {}) =>
  row(token, decided, resolved, { order_usd, exit_price, price_impact_bps: 0, ...changes });

test.each([
  // 100 × 1.5 × 0.99 × 0.98 × 0.997² × 0.9975² = 143.9357432…
  [
    { order_usd: 100, entry_price: 2, exit_price: "3", buy_tax_bps: 100, sell_tax_bps: 200, price_impact_bps: 30 },
    25,
    "43.935743",
  ],
  // 10 × 2/3 = 6.6666666…, rounded down
  [{ order_usd: 10, entry_price: 3, exit_price: 2 }, 0, "-3.333334"],
  // In doubles, 0.3 / 0.1 is 2.9999999999999996.
  [{ order_usd: 1, entry_price: 0.1, exit_price: 0.3 }, 0, "2"],
  [{ order_usd: 50, entry_price: "1e-18", exit_price: "0.0000000000000000009999999999999999999999" }, 0, "-0.000001"],
  // A payout of 2^53 + 1 millionths, which no double holds.
  [{ order_usd: 1, exit_price: "9007199254.740993" }, 0, "9007199253.740993"],
  [{ order_usd: 50, exit_price: 0 }, 25, "-50"],
  [{ order_usd: 50, price_impact_bps: 30_000 }, 0, "-50"],
  [{ order_usd: 50, buy_tax_bps: 20_000, sell_tax_bps: 20_000 }, 0, "-50"],
  [{ order_usd: 1.0000005 }, 0, "-0.000001"],
])("one trade %j at a fee of %d makes %s", (changes, feeBps, pnl) => {
  expect(backtest([trade(1, 0, 1, 0, 1, changes)], { feeBps }).result.baseline.pnl_usd).toBe(pnl);
});

test("cash, skips and drawdown follow the order of events", () => {
  const rows = [
    trade(2, 0, 10, 100, 9), // Skipped: token 1 goes first and leaves 50.
    trade(1, 0, 10, 100, 2), // Cash 250 at 10.
    trade(3, 10, 20, 100, 0.25), // Paid for by the resolution at the same instant. Equity 175 at 20.
    trade(4, 10, 30, 100, 1.1), // Equity 185 at 30.
    trade(5, 11, 40, 51, 9), // Skipped: cash is 50.
    trade(6, 12, 40, 50, 1), // Takes the last dollar, and is no win.
  ];
  const { result, curves } = backtest(rows, { capital: 150_000_000n });
  expect(result.strategy).toEqual({
    trades: 4,
    skipped: 2,
    wins: 2,
    win_rate: 0.5,
    final_cash_usd: "185",
    pnl_usd: "35",
    max_drawdown_usd: "75",
    max_drawdown_pct: 30,
  });
  expect(curves.strategy.map(({ equity }) => equity / 1_000_000n)).toEqual([150n, 250n, 175n, 185n]);
  expect(result.warnings.map(({ code }) => code)).toEqual(["few_trades", "cash_short"]);
});

test("each reason is credited with what it blocked, and with what it alone blocked", () => {
  const thin = { liquidity_usd: 1 };
  const rows = [
    trade(1, 0, 1, 100, 0.4, thin),
    trade(2, 0, 1, 100, 1.25, thin),
    trade(3, 0, 1, 10, 0, { ...thin, finalized: false }),
    trade(4, 0, 1, null, 5),
  ];
  const worth = (rows_blocked, rows_unpriced, losses_avoided_usd, gains_missed_usd, net_usd) => ({
    rows_blocked,
    rows_unpriced,
    losses_avoided_usd,
    gains_missed_usd,
    net_usd,
  });
  const { result } = backtest(rows);
  expect(result.reasons).toEqual([
    { reason: "Missing or invalid order_usd", ...worth(1, 1, "0", "0", "0"), alone: worth(1, 1, "0", "0", "0") },
    { reason: "Liquidity below floor", ...worth(3, 0, "70", "25", "45"), alone: worth(2, 0, "60", "25", "35") },
    { reason: "Required check failed: finalized", ...worth(1, 0, "10", "0", "10"), alone: worth(0, 0, "0", "0", "0") },
  ]);
  expect(result.strategy).toMatchObject({ trades: 0, win_rate: null, pnl_usd: "0" });
  expect(result.baseline).toMatchObject({ trades: 3, pnl_usd: "-45" });
  const policy = parsePolicy({ version: "loose", evidence: { min_liquidity_usd: 0 } });
  expect(backtest(rows, { policy }).result.strategy.pnl_usd).toBe("-35");
});

test.each([
  ['"chain_id":56', '"chain_id":56.0', "Unsupported chain"],
  ['"finalized":true', '"finalized":false,"finalized":true', "Input error: a key appears twice"],
  ['"order_usd":50', '"order_usd":NaN', "Missing or invalid order_usd"],
])("a packet with %s written as %s abstains", (usual, faulty, reason) => {
  const { result } = backtest(toJsonLines([row(1, 0, 1)]).replace(usual, faulty));
  expect([result.strategy.trades, result.reasons.map((each) => each.reason)]).toEqual([0, [reason]]);
});

test("the warning of few trades ends at 30", () => {
  const warned = (count) =>
    backtest(Array.from({ length: count }, (_, index) => row(1, index, index + 1, { price_impact_bps: 0 }))).result
      .warnings;
  expect([warned(29).map(({ code }) => code), warned(30)]).toEqual([["few_trades"], []]);
});

test("a thinned curve keeps the lowest and the last equity", () => {
  const { result, curves } = backtest([...syntheticRows(4000)], { capital: 10n ** 11n });
  const equities = curves.baseline.map(({ equity }) => Number(equity));
  const falls = equities.map((equity, index) => Math.max(...equities.slice(0, index + 1)) - equity);
  expect(equities.length).toBeLessThanOrEqual(1504);
  expect([Math.max(...falls) / 1e6, equities.at(-1) / 1e6]).toEqual(
    [result.baseline.max_drawdown_usd, result.baseline.final_cash_usd].map(Number),
  );
});

test("rows that name no token have an order too", () => {
  const rows = [2, 3].map((exit) => trade(1, 0, 1, 1000, exit, { token_address: null }));
  expect(backtest(rows).result).toEqual(backtest(rows.toReversed()).result);
  expect(backtest(rows).result.baseline).toMatchObject({ trades: 1, skipped: 1 });
});
