import { spawnSync } from "node:child_process";
import { openSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { describe, expect, test } from "vitest";
import { NOW, PACKET } from "../../support/cases.ts";
import { scratchFolder } from "../../support/paths.ts";
import { commandLine, RUNTIMES, run, start } from "../../support/runtimes.ts";

const folder = scratchFolder();
const LINE = `${JSON.stringify(PACKET)}\n`;
const reasons = ({ stdout }) => JSON.parse(stdout).blocked_reasons;

function file(name, contents) {
  writeFileSync(join(folder, name), contents);
  return join(folder, name);
}

function feedEndlessly(child, text) {
  const source = new Readable({ read: () => source.push(text) });
  source.pipe(child.stdin);
}

describe.each(RUNTIMES)("on %s", (runtime) => {
  const panda = (...args) => run(runtime, args, { permissions: ["-R"] });

  test("the built-in packet passes on the host's clock, with no permission", async () => {
    const { code, stdout, stderr } = await run(runtime, [], { permissions: [] });
    expect({ code, stderr, decision: JSON.parse(stdout).decision }).toEqual({
      code: 0,
      stderr: "",
      decision: "RESEARCH",
    });
  });

  test("only `check` exits 1 on ABSTAIN, and wrong usage exits 2", async () => {
    const [good, bad] = ["fixtures/examples/packet.json", "fixtures/examples/incomplete.json"];
    expect((await panda("check", "--input", good, "--now", NOW)).code).toBe(0);
    expect((await panda("check", "--input", bad)).code).toBe(1);
    expect((await panda("--input", bad)).code).toBe(0);
    expect(await panda("check")).toMatchObject({ code: 2, stdout: "" });
  });

  test.each([
    ["a missing file", () => "no-such.json", 'cannot read "no-such.json": no such file or folder'],
    ["a folder", () => "core", 'cannot read "core": it is a folder, not a file'],
    ["an empty file", () => file("empty.json", ""), "the input is empty at line 1, column 1; expected a JSON object"],
    ["an endless file", () => "/dev/zero", "the input is over the limit of 1 MiB (1048576 bytes)"],
  ])("%s abstains with its cause", async (_name, path, cause) => {
    const outcome = await run(runtime, ["--input", path()]);
    expect([outcome.code, reasons(outcome)]).toEqual([0, [`Input error: ${cause}`]]);
  });

  test("endless stdin is refused at the limit", async () => {
    const { child, exited } = start(runtime, ["--input"]);
    feedEndlessly(child, " ".repeat(65_536));
    expect(reasons(await exited)[0]).toContain("1 MiB");
  });

  test("a batch answers each line before the next, on a fresh clock", async () => {
    const batch = start(runtime, ["check", "--batch", "--input"]);
    for (const id of ["first", "second", "third"]) {
      const stamp = new Date().toISOString();
      batch.child.stdin.write(
        `${JSON.stringify({ ...PACKET, evidence_ids: [id], market_observed_at: stamp, security_observed_at: stamp })}\n`,
      );
      expect((await batch.waitFor(new RegExp(`"${id}".*"decision":"(\\w+)".*\n`)))[1]).toBe("RESEARCH");
    }
    batch.child.stdin.end();
    expect((await batch.exited).code).toBe(0);
  });

  test("a closed pipe ends a batch quietly", async () => {
    const batch = start(runtime, ["--batch", "--now", NOW]);
    feedEndlessly(batch.child, LINE.repeat(100));
    await batch.waitFor(/RESEARCH/);
    batch.child.stdout.destroy();
    expect(await batch.exited).toMatchObject({ code: 0, stderr: "" });
  });

  test.skipIf(process.platform !== "linux")("a result that cannot be written is exit 3", () => {
    const [program, ...args] = commandLine(runtime);
    const { status, stderr } = spawnSync(program, args, { stdio: ["ignore", openSync("/dev/full", "w"), "pipe"] });
    expect([status, String(stderr)]).toEqual([3, "panda: cannot write the result: the disk is full\n"]);
  });
});

test("Deno without -R says to use it", async () => {
  const outcome = await run("deno", ["--input", "fixtures/examples/packet.json"], { permissions: [] });
  expect(reasons(outcome)).toEqual([expect.stringMatching(/^Input error: .* -R/)]);
});

test("the Bun binary runs nothing from the folder it starts in", async () => {
  file("bunfig.toml", 'preload = ["./intruder.js"]');
  file("intruder.js", 'console.log("intruder")');
  expect((await run("bun", [], { cwd: folder })).stdout).toMatch(/^{\n {2}"token_key"/);
});
