import { expect, test } from "vitest";
import { COLUMNS } from "../../../core/backtest/columns.ts";
import { readingsOf } from "../../../core/backtest/csv/numbers.ts";
import { row, syntheticRows, toCsv } from "../../support/backtest/rows.ts";
import { backtest, placesOf } from "../../support/backtest/run.ts";

// Enough to span several of the pieces in which input is read.
const rows = [...syntheticRows(600), row(9999, 0, 1, { evidence_ids: ['café; "a",\nb', "c"] })];
const expected = backtest(rows).result;
const german = toCsv(rows, { separator: ";", mark: ",", flags: ["FALSCH", "WAHR"], newline: "\r\n" });

test.each([
  ["plain", toCsv(rows)],
  ["German, with a mark and a title", `\ufeffsep=;\r\nMy trades;;\r\n;;\r\n${german};;;\r\n`],
  ["a legacy code page", Buffer.from(german, "latin1")],
  ["quoted decimal commas", toCsv(rows, { mark: ",", flags: ["FAUX", "VRAI"] })],
  [
    "Unicode text",
    Buffer.from(`\ufeff${toCsv(rows, { separator: "\t", mark: ",", flags: ["ЛОЖЬ", "ИСТИНА"] })}`, "utf16le"),
  ],
  ["bars and carriage returns", toCsv(rows, { separator: "|", newline: "\r" }).trimEnd()],
  ["other headings", toCsv(rows, { header: COLUMNS.map((name) => name.toUpperCase().replaceAll("_", " ")) })],
  ["two exports joined", toCsv(rows.slice(0, 9)) + toCsv(rows.slice(9))],
  ["a formatted chain and zone", toCsv(rows).replaceAll(",56,synth", ",56.00,synth").replaceAll("Z,", " UTC,")],
])("CSV gives the result of JSON Lines: %s", (_, input) => {
  expect(expected.rows).toBe(601);
  expect(backtest(input, { pieceBytes: 997 })).toMatchObject({ result: expected });
});

test.each([
  ["1,250", "1250", "1.250"],
  ["1.250", "1.250", "1250"],
  ["0,125", null, "0.125"],
  ["1,250.5", "1250.5", null],
  ["1.250.000", null, "1250000"],
  ["1\u202f250,5", null, "1250.5"],
  ["1'250.5", "1250.5", null],
  ["12,50,000", "1250000", null],
  ["1,234E-05", null, "1.234E-05"],
  [".5", "0.5", null],
  ["\u22122", "-2", "-2"],
  ["３８．５", "38.5", null],
  ["1,25,0", null, null],
  ["-", null, null],
])("%s is %s with a point and %s with a comma", (cell, point, comma) => {
  expect(readingsOf(cell)).toEqual({ point, comma });
});

const sheet = (separator, ...changes) =>
  toCsv(
    changes.map((each, index) => row(index, 0, 1, each)),
    { separator },
  );

test.each([
  [sheet(";", {}, { order_usd: "1,250" }), 3, "order_usd"],
  [sheet(";", { liquidity_usd: "420.000" }), 2, "liquidity_usd"],
  [sheet(",", { liquidity_usd: "420,000" }), 2, "liquidity_usd"],
  [sheet(",", { entry_price: "0.5", exit_price: "1,250" }), 2, "exit_price"],
  [sheet(";", { order_usd: "2,5" }, { order_usd: "1,250" }, { order_usd: "2.5" }), 3, "order_usd"],
  [sheet(",", { decision_time: "01/03/2026 00:00" }), 2, "decision_time"],
  [sheet(";", {}, { market_observed_at: "01.03.26 00:00" }), 3, "market_observed_at"],
])("an ambiguous cell is named, and not guessed (%#)", (text, number, column) => {
  const run = backtest(text);
  expect(placesOf(run)).toEqual([["TYPE", number, column]]);
  expect(run.errors[0].message).toContain("ambiguous");
});

test("a later cell, or the option, settles the decimal mark", () => {
  const same = backtest([row(0, 0, 1, { order_usd: 1.25 }), row(1, 0, 1, { order_usd: 2.5 })]).result;
  const first = { order_usd: "1,250", liquidity_usd: "420.000 $" };
  expect(backtest(sheet(";", first, { order_usd: "2,5" })).result).toEqual(same);
  expect(backtest(sheet(";", first, { order_usd: "2,500" }), { decimalMark: "comma" }).result).toEqual({
    ...same,
    decimal_mark: "comma",
  });
});

test("an unreadable packet cell abstains, and a hint names it", () => {
  const { result, hints } = backtest(sheet(",", {}, { slippage_bps: "#N/A" }, { finalized: null }));
  expect(result.decisions).toEqual({ RESEARCH: 1, ABSTAIN: 2 });
  expect(hints).toEqual(['Row 3, column slippage_bps: the checker cannot read "#N/A", so the row abstains.']);
});
