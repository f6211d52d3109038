// The whole command, from start to exit, on files of made-up rows.
import { spawnSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { MAX_ROWS } from "../../core/backtest/faults.ts";
import { row, syntheticRows, toCsv, toJsonLines } from "../support/backtest/rows.ts";
import { scratchFile } from "../support/paths.ts";
import { BASE_ENV, commandLine, RUNTIMES } from "../support/runtimes.ts";
import { usageOf } from "./measure.ts";
import { judged, printTable } from "./table.ts";

const FORMATS = {
  "JSON Lines": { header: "", write: toJsonLines },
  CSV: { header: toCsv([]), write: (rows) => toCsv(rows, { header: null }) },
};
const runtimes = process.env.RUNTIMES?.split(",") ?? RUNTIMES;

function fileOf({ header, write }, count) {
  const path = scratchFile("rows", header);
  let batch = [];
  for (const each of syntheticRows(count, 30)) {
    if (batch.push(each) < 10_000) continue;
    appendFileSync(path, write(batch));
    batch = [];
  }
  appendFileSync(path, write(batch));
  return path;
}

const backtest = (runtime, path) => [...commandLine(runtime), "backtest", "--input", path, "--capital-usd", "1e9"];

function timed(work) {
  const start = performance.now();
  return { ...work(), seconds: (performance.now() - start) / 1000 };
}

/** Gives the seconds that it took to print `expected`. */
function secondsUntil(expected, [file, ...args]) {
  const { stdout, stderr, seconds } = timed(() => spawnSync(file, args, { env: BASE_ENV, encoding: "utf8" }));
  if (!stdout.includes(expected)) throw new Error(`expected ${expected}, got ${stdout}${stderr}`);
  return seconds;
}

const table = [["Format", "Runtime", "100,000 rows", "1,000,000 rows", "Ratio", "Peak memory", "Refusing 1,000,001"]];
for (const [name, format] of Object.entries(FORMATS)) {
  const [small, large] = [fileOf(format, 100_000), fileOf(format, MAX_ROWS)];
  const lines = runtimes.map((runtime) => {
    const short = secondsUntil('"rows": 100000,', backtest(runtime, small));
    const { seconds, peakMegabytes } = timed(() => usageOf(backtest(runtime, large)));
    if (seconds < short) throw new Error(`${runtime} stopped early on the large file`);
    return [
      name,
      runtime,
      judged(`${short.toFixed(2)} s`, short < 3),
      `${seconds.toFixed(1)} s`,
      judged((seconds / short).toFixed(1), seconds <= 12 * short),
      judged(`${peakMegabytes.toFixed(0)} MB`, peakMegabytes <= 1000),
    ];
  });
  appendFileSync(large, format.write([row(0, 0, 1)]));
  for (const [index, runtime] of runtimes.entries()) {
    table.push([...lines[index], `${secondsUntil("E_EVIDENCE_TOO_MANY_ROWS", backtest(runtime, large)).toFixed(1)} s`]);
  }
}
printTable(table);
