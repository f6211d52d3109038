import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Deno } from "@deno/shim-deno";
import { afterEach, describe, expect, test, vi } from "vitest";
import { program } from "../../../adapters/cli/program.ts";
import { runProgram } from "../../../adapters/cli/run.ts";
import { denoHost } from "../../../adapters/runtime/deno.ts";
import { NOW, PACKET } from "../../support/cases.ts";
import { runInProcess } from "../../support/in-process.ts";
import { fromRoot, scratchFolder } from "../../support/paths.ts";

const MIB = 2 ** 20;
const line = (changes = {}) => JSON.stringify({ ...PACKET, ...changes });
const panda = (args, stdin, options) =>
  runInProcess(["check", "--now", NOW, "--input", "-", ...args], { stdin, ...options });
const batchReasons = ({ stdout }) =>
  stdout
    .trimEnd()
    .split("\n")
    .map((result) => JSON.parse(result).blocked_reasons.join());

afterEach(() => vi.restoreAllMocks());

describe("hints", () => {
  test.each([
    [line({ order_usd: "50" }), 'order_usd is "50": write a plain number without quotes'],
    [line({ order_usd: -1 }), "order_usd is -1: it must be finite and not negative"],
    [line({ market_observed_at: "2026-10-16T16:59:30" }), "it has no zone; add Z"],
    [line({ market_observed_at: 1792169970 }), "not Unix time"],
    [line({ finalized: undefined, Finalized: true }), 'finalized is missing, but "Finalized" is there'],
    [line({ order_usd: undefined, orderUsd: 5 }), '"orderUsd" is there'],
    [line({ finalized: "true" }), "without quotes"],
    [line({ token_address: "0x12" }), "it has 2 hex digits"],
    [line().replace(":56,", ":56.0,"), "with no point or exponent"],
    [`[${line()}]`, "use --batch"],
    [`{"packet":${line()}}`, 'inside "packet"'],
    [JSON.stringify(line()), "JSON inside a string"],
  ])("%#: go to stderr and leave stdout a result", async (input, hint) => {
    const { stdout, stderr } = await panda([], input);
    expect(stderr).toContain(hint);
    expect(JSON.parse(stdout).decision).toBe("ABSTAIN");
  });

  test("a broken limit needs none", async () => {
    expect((await panda([], line({ order_usd: 101 }))).stderr).toBe("");
  });

  test("a batch given a list says that it wants lines, and its hints are bounded", async () => {
    expect((await panda(["--batch"], JSON.stringify([PACKET], null, 2))).stderr).toContain(
      "one whole packet on each line",
    );
    expect((await panda(["--batch"], "{}\n".repeat(1000))).stderr.split("\n")).toHaveLength(22);
  });
});

describe("--format text", () => {
  test("sets each value beside its limit, and marks only the tax that is too high", async () => {
    const { stdout } = await panda(
      ["--format", "text"],
      line({ sell_tax_bps: 900, market_observed_at: "2026-10-16T16:58:00Z" }),
    );
    expect(stdout).toMatch(/FAIL +sell_tax_bps +900 +at most 500/);
    expect(stdout).toMatch(/ok +buy_tax_bps +0 +at most 500/);
    expect(stdout).toMatch(/FAIL +market_observed_at +120 s old +0 to 60 s old/);
  });

  test("does not call a number ok when it was never compared", async () => {
    expect((await panda(["--format", "text"], line({ order_usd: null, liquidity_usd: 5 }))).stdout).toMatch(
      /-- +liquidity_usd/,
    );
  });

  test("colours only a terminal, and not under NO_COLOR", async () => {
    const report = async (options) => (await panda(["--format", "text"], line(), options)).stdout;
    expect(await report({ terminals: ["stdout"] })).toContain("\u001b[32m");
    expect(await report({ terminals: ["stdout"], env: { NO_COLOR: "1" } })).toBe(await report({}));
  });

  test.each([[[]], [["--batch"]]])("a packet's text cannot drive the terminal %j", async (flags) => {
    const hostile = "\u001b[2J\u009b\u202e\r";
    const { stdout, stderr } = await panda(
      ["--format", "text", ...flags],
      line({ token_address: hostile, evidence_ids: [hostile] }),
    );
    expect(stdout + stderr).toMatch(/^[\n -~]+$/);
  });
});

describe("a batch", () => {
  test("goes on after a bad or oversized line, and names it", async () => {
    const outcome = await panda(
      ["--batch"],
      [line(), "", "{", line().padEnd(MIB + 1), `${line().padEnd(MIB)}\r`, " ".repeat(3 * MIB), line()].join("\n"),
    );
    expect(batchReasons(outcome)).toEqual([
      "",
      expect.stringContaining("line 3"),
      expect.stringMatching(/1 MiB.* line 4/),
      "",
      expect.stringMatching(/1 MiB.* line 6/),
      "",
    ]);
    expect(outcome.code).toBe(1);
  });

  test("with no packets is no pass", async () => {
    expect(await panda(["--batch"], "\n")).toMatchObject({ code: 1, stdout: "" });
  });

  test("from a file shows progress on a terminal, and only there", async () => {
    const path = join(scratchFolder(), "long.jsonl");
    writeFileSync(path, `${line()}\n`.repeat(1000));
    let clock = 0;
    vi.spyOn(Date, "now").mockImplementation(() => (clock += 200));
    const args = ["--batch", "--now", NOW, "--input", path];
    expect((await runInProcess(args, { terminals: ["stderr"] })).stderr).toContain("Checked 1000 packets (100%)");
    expect((await runInProcess(args)).stderr).toBe("");
  });
});

test.each([
  [["--inptu", "x"], "did you mean --input?"],
  [["--nwo", "x"], "did you mean --now?"],
  [["--policy="], "--policy needs a value"],
  [["chekc"], 'did you mean "check"?'],
  [["packet.json"], "use --input FILE"],
  [["--now", "2026-10-16"], "--now must be a timestamp with a zone"],
  [["--now"], "--now needs a value"],
  [["--format", "yaml"], "json, text"],
  [["--input", "a", "--input", "b"], "--input is given twice"],
])("wrong usage %j is exit 2", async (args, message) => {
  expect(await runInProcess(args)).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
});

test("--version is the package's", async () => {
  const { version } = JSON.parse(readFileSync(fromRoot("package.json"), "utf8"));
  expect((await runInProcess(["--version"])).stdout).toBe(`panda ${version}\n`);
});

test("the Deno adapter reads a file and survives short writes, under the shim", async () => {
  let output = "";
  const stdout = {
    writeSync(bytes) {
      output += String.fromCharCode(...bytes.subarray(0, 7));
      return Math.min(7, bytes.length);
    },
  };
  const args = ["check", "--now", NOW, "--input", fromRoot("fixtures/examples/packet.json")];
  expect(await runProgram(program, denoHost({ ...Deno, args, stdout }))).toBe(0);
  expect(output).toBe((await runInProcess(args)).stdout);
});
