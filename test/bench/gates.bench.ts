import { execFileSync } from "node:child_process";
import { fromRoot } from "../support/paths.ts";
import { BASE_ENV, ENGINES, RUNTIMES } from "../support/runtimes.ts";
import { judged, printTable } from "./table.ts";

const results = RUNTIMES.map((runtime) => {
  const [engine, ...flags] = ENGINES[runtime];
  return JSON.parse(
    execFileSync(engine, [...flags, fromRoot("test/bench/gates/timer.mjs")], { env: BASE_ENV, encoding: "utf8" }),
  );
});
const row = (label, name, rank, goal) => [
  label,
  goal ? `${goal} µs` : "",
  ...results.map((result) => judged(`${Math.round(result[name][rank])} µs`, !goal || result[name][rank] <= goal)),
];

printTable([
  ["", "Goal", "Node", "Deno", "Bun"],
  row("validate, five gates and a swap, from text: median", "text", "median", 100),
  row("... 99th percentile", "text", "p99", 1000),
  row("The same from an object: median", "object", "median"),
  row("validate and sign: median", "sign", "median"),
  row("verify, with a re-run: median", "verify", "median"),
]);
