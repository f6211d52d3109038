import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { restoreConstants } from "../../adapters/build/constants.ts";
import { check } from "../../adapters/library/checker.ts";
import { fromRoot, scratchFolder } from "../support/paths.ts";
import { BASE_ENV, BUN, commandLine, DENO, ENGINES, RUNTIMES } from "../support/runtimes.ts";
import { NOW, variedPackets } from "./checker/packets.ts";
import { usageOf } from "./measure.ts";
import { judged, median, printTable } from "./table.ts";

const folder = scratchFolder();
const file = (name, contents) => {
  writeFileSync(join(folder, name), contents);
  return join(folder, name);
};
const panda = (runtime, ...args) => [...commandLine(runtime, ["-R"]), "--now", NOW, ...args];
const row = (label, goal, cell) => [label, goal, ...RUNTIMES.map(cell)];

/** Takes turns between the commands, so that a noisy moment costs them all alike. */
function inTurns(commands, turns, measure) {
  const samples = commands.map(() => []);
  for (let turn = 0; turn < turns; turn++) {
    for (const [index, command] of commands.entries()) samples[index].push(measure(command));
  }
  return samples;
}

function inProcessRows() {
  const script = join(folder, "contender.mjs");
  buildSync({
    entryPoints: [fromRoot("test/bench/checker/contender.ts")],
    bundle: true,
    platform: "node",
    format: "esm",
    outfile: script,
  });
  writeFileSync(script, restoreConstants(readFileSync(script, "utf8")));
  const names = ["parse", "bytes", "ajv", "string", "100 KiB", "1 MiB"];
  const nanos = {};
  for (const runtime of RUNTIMES) {
    const [engine, ...flags] = ENGINES[runtime];
    const samples = inTurns(names, 3, (name) =>
      Number(execFileSync(engine, [...flags, script, name], { env: BASE_ENV })),
    );
    nanos[runtime] = Object.fromEntries(names.map((name, index) => [name, Math.min(...samples[index])]));
  }
  const time = (name) => (runtime) => `${Math.round(nanos[runtime][name])} ns`;
  const ratio = (a, b, meetsGoal) => (runtime) => {
    const value = nanos[runtime][a] / nanos[runtime][b];
    return judged(value.toFixed(2), meetsGoal(value));
  };
  return [
    row("JSON.parse alone", "", time("parse")),
    row("Panda, bytes to bytes", "", time("bytes")),
    row(
      "... as a share of JSON.parse",
      "0.6 at most",
      ratio("bytes", "parse", (value) => value <= 0.6),
    ),
    row("ajv and gates, string to string", "", time("ajv")),
    row("Panda, string to string", "", time("string")),
    row(
      "... times as fast as ajv",
      "4 at least",
      ratio("ajv", "string", (value) => value >= 4),
    ),
    row(
      "1 MiB packet over 100 KiB packet",
      "about 10",
      ratio("1 MiB", "100 KiB", (value) => value <= 11.5),
    ),
  ];
}

function batchRows() {
  const packets = variedPackets(100_000);
  const lines = `${packets.join("\n")}\n`;
  const [short, long] = [file("short.jsonl", lines), file("long.jsonl", "")];
  for (let copy = 0; copy < 10; copy++) appendFileSync(long, lines);
  const loop = [
    process.execPath,
    fromRoot("test/bench/checker/node-loop.mjs"),
    short,
    JSON.stringify(check(packets[0])),
  ];
  const commands = [loop, ...RUNTIMES.map((runtime) => panda(runtime, "--batch", "--input", short))];
  const [loopSeconds, ...seconds] = inTurns(commands, 7, (command) => usageOf(command).cpuSeconds).map(median);
  return [
    row("Batch of 100,000, CPU time", "", (_, index) => `${seconds[index].toFixed(2)} s`),
    row(`... as a share of a bare Node loop (${loopSeconds.toFixed(2)} s)`, "0.5 at most", (_, index) =>
      judged((seconds[index] / loopSeconds).toFixed(2), seconds[index] / loopSeconds <= 0.5),
    ),
    row("Batch of 1,000,000, peak memory", "under 128 MB", (runtime) => {
      const { peakMegabytes } = usageOf(panda(runtime, "--batch", "--input", long));
      return judged(`${Math.round(peakMegabytes)} MB`, peakMegabytes < 128);
    }),
  ];
}

function startRows() {
  const packet = file(
    "packet.json",
    variedPackets(2).find((text) => check(text, { now: NOW }).decision === "RESEARCH"),
  );
  execFileSync(BUN, ["build", "--compile", file("empty.ts", ""), "--outfile", join(folder, "empty")], { cwd: folder });
  const empty = {
    node: [process.execPath, file("empty.cjs", "")],
    deno: [DENO, "run", join(folder, "empty.ts")],
    bun: [join(folder, "empty")],
  };
  const wallMillis = ([program, ...args]) => {
    const start = performance.now();
    spawnSync(program, args, { env: BASE_ENV });
    return performance.now() - start;
  };
  const millis = RUNTIMES.map((runtime) =>
    inTurns([empty[runtime], panda(runtime, "--input", packet)], 61, wallMillis).map(median),
  );
  return [
    row("An empty program", "", (_, index) => `${millis[index][0].toFixed(1)} ms`),
    row("... and what one check adds", "10 ms at most", (_, index) => {
      const added = millis[index][1] - millis[index][0];
      return judged(`${added.toFixed(1)} ms`, added <= 10);
    }),
  ];
}

printTable([["", "Goal", "Node", "Deno", "Bun"], ...inProcessRows(), ...batchRows(), ...startRows()]);
const { size } = statSync(fromRoot("wasm/rules.wasm"));
console.log(`WASM module: ${judged(`${size} bytes`, size <= 4096)}`);
