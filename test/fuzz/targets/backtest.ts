import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { runBacktest } from "../../../core/backtest/backtest.ts";
import { readingsOf } from "../../../core/backtest/csv/numbers.ts";
import { defaultPolicy } from "../../../core/policy/policy.ts";
import { modelCheck } from "../../model/checker.ts";
import { fromRoot } from "../../support/paths.ts";
import { ACTIVE_TEXT, attempt, textOf, writtenMembers } from "../oracles.ts";

const [, HEADER, ...ROWS] = readFileSync(fromRoot("fixtures/backtest/synthetic.csv"), "utf8").split(/\r?\n/, 6);

function backtest(bytes) {
  const parameters = {
    policy: defaultPolicy(),
    capital: 10n ** 9n,
    feeBps: 25,
    entryPriceSource: null,
    liquiditySource: null,
  };
  const { result, errors = [], hints = [] } = runBacktest([bytes], parameters);
  for (const text of [...hints, ...errors.flatMap(Object.values)]) assert.doesNotMatch(String(text), ACTIVE_TEXT);
  if (result) assert.doesNotMatch(JSON.stringify(result), /NaN|Infinity/);
  return result;
}

/** A row of plain cells as the line of JSON that it stands for. */
function jsonLine(row) {
  const names = HEADER.split(",");
  const valueAt = (cell, index) => {
    if (names[index] === "evidence_ids") return JSON.stringify([cell]);
    if (/^(TRUE|FALSE)$/.test(cell)) return cell.toLowerCase();
    return typeof attempt(() => JSON.parse(cell)) === "number" ? cell : JSON.stringify(cell);
  };
  return `{${row.split(",").map((cell, index) => `"${names[index]}":${valueAt(cell, index)}`)}}`;
}

export const backtestCsv = () => ({
  seeds: [
    [HEADER, ...ROWS].join("\n"),
    [HEADER, ...ROWS].join("\r\n").replaceAll(",", ";").replaceAll(".", ","),
    [HEADER, ...ROWS].join("\n").replace(/[^,\n]+/g, '"$&"'),
    ["A title", HEADER, ROWS[0]].join("\n").replaceAll(",", "\t"),
  ].map((text) => Buffer.from(text)),
  mutate: (mutator, bytes) => mutator.file(mutator.text(textOf(bytes, false))),
  check(bytes) {
    const result = backtest(bytes);
    const text = attempt(() => textOf(bytes));
    if (result === undefined || text === undefined) return result !== undefined;
    const resaved = Buffer.from(`\ufeff${text.replace(/\r\n?|\n/g, "\r\n")}`, "utf16le");
    assert.deepEqual(backtest(resaved), result);
    // Where every cell is already JSON or a plain word, the same rows as JSON Lines must decide the same.
    const [header, ...rows] = text.split("\n");
    const isPlain = (cell) => /^(TRUE|FALSE|0x\w+|synthetic:\d+|\d{4}-[\dT:-]+Z|(0|[1-9]\d*)(\.\d*[1-9])?)$/.test(cell);
    if (
      header === HEADER &&
      rows.every((row) => row.split(",").length === header.split(",").length && row.split(",").every(isPlain))
    )
      assert.deepEqual(backtest(Buffer.from(rows.map(jsonLine).join("\n")))?.strategy, result.strategy);
    return true;
  },
});

export const backtestJsonLines = () => ({
  seeds: ROWS.map(jsonLine),
  mutate: (mutator, line) => mutator.json(line),
  check(line) {
    const result = backtest(Buffer.from(line));
    if (result === undefined || /[\r\n]/.test(line)) return false;
    const members = Object.fromEntries(writtenMembers(line));
    const answer = attempt(() => modelCheck(members, JSON.parse(members.decision_time)), SyntaxError);
    if (result.decisions.RESEARCH > 0) assert.deepEqual(answer.blocked_reasons, []);
    return true;
  },
});

export const spreadsheetNumber = () => ({
  seeds: ["en-US", "de-DE", "fr-FR", "de-CH", "en-IN", "sv-SE"]
    .flatMap((locale) => [0.5, 1250, -1234567.891].map((value) => value.toLocaleString(locale)))
    .concat(["1.5E+3", "１２．５", ",5"]),
  mutate: (mutator, cell) => mutator.text(cell),
  check(cell) {
    const { point, comma } = readingsOf(cell);
    for (const [reading, mark, other] of [
      [point, ".", ","],
      [comma, ",", "."],
    ]) {
      const bare = cell
        .normalize("NFKC")
        .replace("\u2212", "-")
        .replaceAll(other, "")
        .replace(/[ '\u2019]/g, "");
      if (reading !== null)
        assert.ok(JSON.parse(reading) === Number(bare.replace(mark, ".")), `it was read as ${reading}`);
      // A group of other than three digits before the mark would be a fraction misread as thousands.
      if (reading !== null && cell.includes(other))
        assert.match(cell.normalize("NFKC").split(other).at(-1), /^\d{3}(?!\d)/);
    }
    if (/^(0|[1-9]\d*)(\.\d+)?$/.test(cell)) assert.equal(point, cell);
    return point !== null || comma !== null;
  },
});
