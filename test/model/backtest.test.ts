import fc from "fast-check";
import { expect, test } from "vitest";
import { parseInstant } from "../../core/base/instant.ts";
import { evaluatePacket } from "../../core/check/evaluate.ts";
import { defaultPolicy } from "../../core/policy/policy.ts";
import { row, toCsv } from "../support/backtest/rows.ts";
import { backtest } from "../support/backtest/run.ts";

const upTo = (max, min = 0) => fc.integer({ min, max });
const rate = fc.oneof({ arbitrary: upTo(110), weight: 8 }, { arbitrary: upTo(12_000), weight: 1 });
const changes = fc.record({
  order_usd: fc.option(
    upTo(11_000).map((cents) => cents / 100),
    { freq: 12 },
  ),
  buy_tax_bps: rate,
  sell_tax_bps: rate,
  price_impact_bps: rate,
  finalized: fc.constantFrom(true, true, true, false, null),
  entry_price: upTo(9999, 1),
  exit_price: upTo(9999),
});
// Few tokens and instants, so that ties and a lack of cash are common.
const dataSets = fc
  .uniqueArray(fc.tuple(upTo(4), upTo(6), upTo(3, 1), changes), {
    minLength: 1,
    maxLength: 25,
    size: "max",
    selector: ([token, at]) => `${token} ${at}`,
  })
  .map((all) => all.map(([token, at, held, each]) => row(token, at, at + held, each)));
const settings = fc.record({ capital: fc.bigInt(1n, 400_000_000n), feeBps: upTo(300) });

function millionths(usd) {
  const [whole, fraction = ""] = usd.split(".");
  return BigInt(whole + fraction.padEnd(6, "0"));
}

const passes = (each) =>
  evaluatePacket(each, parseInstant(each.decision_time), defaultPolicy()).decision === "RESEARCH";

/** The plain way: one list of events, and whole numbers throughout. */
function modelLedger(rows, { capital, feeBps }) {
  const left = (bps) => BigInt(Math.max(0, 10_000 - bps));
  const events = rows
    .flatMap((each) => [
      [`${each.resolution_time} 0 ${each.token_address}`, "exit", each],
      [`${each.decision_time} 1 ${each.token_address}`, "entry", each],
    ])
    .sort(([a], [b]) => (a < b ? -1 : 1));
  const entered = new Set();
  const ledger = { cash: capital, profit: 0n, skipped: 0 };
  for (const [, kind, each] of events) {
    const cost = BigInt(Math.round(each.order_usd * 1e6));
    if (kind === "entry" && cost > ledger.cash) ledger.skipped++;
    else if (kind === "entry") {
      entered.add(each);
      ledger.cash -= cost;
    } else if (entered.has(each)) {
      const kept =
        left(each.buy_tax_bps) * left(each.sell_tax_bps) * left(each.price_impact_bps) ** 2n * left(feeBps) ** 2n;
      const payout = (cost * BigInt(each.exit_price) * kept) / (BigInt(each.entry_price) * 10_000n ** 6n);
      ledger.cash += payout;
      ledger.profit += payout - cost;
    }
  }
  return { ...ledger, trades: entered.size };
}

test("both ledgers match the model, and cash is the capital plus each trade's profit", () => {
  fc.assert(
    fc.property(dataSets, settings, (rows, parameters) => {
      const { result } = backtest(rows, parameters);
      const wanted = { strategy: rows.filter(passes), baseline: rows.filter((each) => each.order_usd !== null) };
      for (const [side, entries] of Object.entries(wanted)) {
        const { final_cash_usd, pnl_usd, skipped, trades } = result[side];
        const model = modelLedger(entries, parameters);
        expect({ cash: millionths(final_cash_usd), profit: millionths(pnl_usd), skipped, trades }).toEqual(model);
        expect(millionths(final_cash_usd)).toBe(parameters.capital + model.profit);
      }
    }),
    { numRuns: 300 },
  );
});

test("neither the order of rows nor the format changes anything", () => {
  const shuffled = dataSets.chain((rows) =>
    fc.tuple(fc.constant(rows), fc.shuffledSubarray(rows, { minLength: rows.length })),
  );
  fc.assert(
    fc.property(shuffled, settings, ([rows, others], parameters) => {
      const { result, curves } = backtest(rows, parameters);
      expect(result.rows).toBe(rows.length);
      expect(backtest(others, parameters)).toMatchObject({ result, curves });
      expect(backtest(toCsv(others, { separator: ";", mark: "," }), parameters).result).toEqual(result);
    }),
    { numRuns: 150 },
  );
});

test("a change to any one column changes the hash of the rows", () => {
  const original = row(1, 10, 20, {
    market_observed_at: "2026-03-01T00:00:00Z",
    security_observed_at: "2026-03-01T00:00:00Z",
  });
  const changed = (value) =>
    typeof value === "boolean"
      ? !value
      : typeof value === "number"
        ? value + 1
        : String(value).replace(/Z$|$/, (zone) => (zone ? ".5Z" : "1"));
  const variants = [
    original,
    ...Object.entries(original).map(([key, value]) => ({ ...original, [key]: changed(value) })),
  ];
  expect(new Set(variants.map((each) => backtest([each]).result.rows_sha256)).size).toBe(23);
});
