// A list or an object where text or a number belongs is refused by name, and never converted.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { gate, validate } from "../../adapters/library/gates.ts";
import { replay, research } from "../../adapters/library/research.ts";
import { ConfigError } from "../../core/base/errors.ts";
import { fromRoot } from "../support/paths.ts";

const BUNDLE = readFileSync(fromRoot("fixtures/stored/research-bundle-v1.json"), "utf8");
const { request } = JSON.parse(BUNDLE);

describe.each([
  ["an object that hides toString", '{"toString":0}', "(an object)"],
  ["a list of such an object", '[{"toString":0}]', "(a list)"],
  ["a list deeper than the stack", `${"[".repeat(50_000)}${"]".repeat(50_000)}`, "(a list)"],
  ["a list of one timestamp", '["2026-10-16T17:00:00Z"]', "(a list)"],
])("%s", (_, json, shown) => {
  const value = JSON.parse(json);
  const expectRefusal = async (run, name) => {
    const error = await (async () => run())().catch((thrown) => thrown);
    expect(error).toBeInstanceOf(ConfigError);
    expect(error.message).toContain(name);
    expect(error.message).toContain(shown);
  };
  const replayWith = (change) => replay(JSON.stringify({ ...JSON.parse(BUNDLE), ...change }).replace('"HERE"', json));

  test.each(["token_address", "order_usd", "slippage_bps", "tool"])("as a request's %s", async (key) => {
    await expectRefusal(() => replayWith({ request: { ...request, [key]: "HERE" } }), key);
    await expectRefusal(() => research({ ...request, [key]: value }, { replies: {} }), key);
  });

  test("as a bundle's version", () => expectRefusal(() => replayWith({ version: "HERE" }), "version"));

  test("as a gate's name", () => expectRefusal(() => gate(value, {}), "unknown gate"));

  test.each(["now", "mode"])("as the option %s", (key) => expectRefusal(() => validate({}, { [key]: value }), key));
});
