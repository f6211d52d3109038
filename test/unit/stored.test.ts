// Samples that a release wrote. The databases, the bundle and the backtest's receipt are opened beside their own code.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parsePolicy } from "../../adapters/library/checker.ts";
import { verify } from "../../adapters/library/receipt.ts";
import { KEYS } from "../support/keys.ts";
import { fromRoot } from "../support/paths.ts";

const stored = (name) => readFileSync(fromRoot("fixtures/stored", name));

test("a policy of format 1 keeps every value", () => {
  expect(parsePolicy(stored("policy-v1.json"))).toMatchObject(JSON.parse(stored("policy-v1.json")));
});

test("a receipt of format 1 verifies, and its input is decided the same again", async () => {
  const options = {
    pubkey: KEYS.pubkey,
    audit: true,
    input: stored("receipt-v1-input.json"),
    policy: stored("policy-v1.json"),
  };
  const { valid, checks, predicate } = await verify(stored("receipt-v1.json"), options);
  expect([valid, checks.rerun.status, checks.policy.status, predicate.result.verdict]).toEqual([
    true,
    "passed",
    "passed",
    "FLAG",
  ]);
});
