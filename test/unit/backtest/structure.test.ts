import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { hasTooManyRows } from "../../../core/backtest/split.ts";
import { address, row, timeAt, toCsv, toJsonLines } from "../../support/backtest/rows.ts";
import { backtest, placesOf } from "../../support/backtest/run.ts";

test.each([
  [{ exit_price: undefined }, "SCHEMA_MISMATCH", "exit_price"],
  [{ exit_price: null }, "TYPE", "exit_price"],
  [{ entry_price: "0x10" }, "TYPE", "entry_price"],
  [{ entry_price: true }, "TYPE", "entry_price"],
  [{ decision_time: "2026-03-01T00:00:00" }, "TYPE", "decision_time"],
  [{ resolution_time: 1772323200 }, "TYPE", "resolution_time"],
  [{ entry_price: 0 }, "RANGE", "entry_price"],
  [{ exit_price: "-0.000001" }, "RANGE", "exit_price"],
  [{ resolution_time: timeAt(0) }, "LOOKAHEAD", "resolution_time"],
  [{ security_observed_at: "2026-03-01T00:00:00.000001Z" }, "LOOKAHEAD", "security_observed_at"],
  [
    { token_address: address(0xab).replace("ab", "AB"), decision_time: "2026-03-01T01:00:00+01:00" },
    "MONOTONICITY",
    "decision_time",
  ],
])("%j is a fault", (changes, code, column) => {
  const run = backtest([row(0xab, 0, 5), row(2, 0, 5, changes)]);
  expect(placesOf(run)).toEqual([[code, 2, column]]);
  expect(run.errors[0].message).toContain(`Row 2, column ${column}: `);
  expect(run.result).toBeUndefined();
});

test.each(["", "\n \n", "\ufeff", toCsv([])])("%j has no rows", (text) => {
  expect(placesOf(backtest(text))).toEqual([["ROWS_MISSING", null, null]]);
});

const line = toJsonLines([row(1, 0, 1)]);
const csv = toCsv([row(1, 0, 1)]);

test.each([
  ["a list", `[${line.trim()}]`, "one object a line"],
  ["an indented object", JSON.stringify(row(1, 0, 1), null, 2), "jq -c"],
  ["a code fence", `\`\`\`json\n${line}\`\`\``, "fence"],
  ["two objects on a line", line.trim() + line, "on a line of its own"],
  ["a cut line", `\n${line.slice(0, 99)}`, "line 2"],
  ["a price twice", line.replace("{", '{"exit_pric\\u0065":9,'), "appears twice"],
  ["a key in another case", line.replace("exit_price", "exitPrice"), 'rename "exitPrice"'],
  ["a long line", `{"note":"${"x".repeat(1 << 20)}"}`, "1 MiB"],
  ["prose", "hello\n", "neither JSON Lines nor CSV"],
  ["an archive", gzipSync(csv), "archive"],
  ["a missing column", csv.replace("exit_price", "exit"), "column exit_price: the header has no such column"],
  ["a column twice", csv.replace("finalized", "Chain ID"), "has it twice"],
  ["an unquoted decimal comma", `${csv.trim()},5\n`, "Row 2: it has 23 cells"],
  ["a cut row", csv.slice(0, -3), "Row 2: it has 21 cells"],
  ["an open quote", csv.replace("scan:1", '"scan:1'), "Row 2: a quoted cell is not closed"],
  ["a stray quote", csv.replace("scan:1", '"scan":1'), "Row 2: a quoted cell"],
])("%s is refused by its cause", (_, input, cause) => {
  expect(backtest(input).errors[0]).toMatchObject({
    code: "E_EVIDENCE_SCHEMA_MISMATCH",
    message: expect.stringContaining(cause),
  });
});

test("the first 20 faults are listed, by row", () => {
  const rows = [row(1, 0, 1), row(1, 0, 2), ...Array.from({ length: 500 }, () => row(2, 0, 1, { entry_price: 0 }))];
  expect(backtest(rows).errors.map((fault) => fault.row)).toEqual(Array.from({ length: 20 }, (_, index) => index + 2));
});

test("the limit counts rows, not lines", () => {
  const million = Buffer.from("{}\n".repeat(1_000_000));
  expect(hasTooManyRows(() => [million, Buffer.from("\n\n")])).toBe(false);
  expect(hasTooManyRows(() => [million, Buffer.from("{}")])).toBe(true);
});
