import { describe, expect, test } from "vitest";
import { parsePolicy } from "../../../adapters/library/checker.ts";
import { validate } from "../../../adapters/library/gates.ts";
import { BSC_TOKENS } from "../../../core/base/bsc.ts";
import { decimalOf } from "../../../core/base/decimal.ts";
import { swapLimits } from "../../../core/gates/trade-limits.ts";
import { changed, NOW, PROPOSAL } from "../../support/cases.ts";

const JADE = PROPOSAL.action.swap.token_out;
const TOKENS = { ...BSC_TOKENS, JADE, ONYX: `0x${"2".repeat(40)}` };
const policyWith = (position) => parsePolicy({ version: "t", position });

describe("a proposal that leaves position out", () => {
  const validated = (position, changes) =>
    validate(changed(PROPOSAL, { position: undefined, ...changes }), { now: NOW, policy: policyWith(position) });

  test.each([
    [{ allowed_assets: ["CAKE"] }, "asset_not_allowed", "action.swap.token_out"],
    [{ allowed_assets: [] }, "asset_not_allowed", "action.swap.token_out"],
    [{ max_single_trade_usd: 49.99 }, "max_single_trade_usd", "action.swap.order_usd"],
  ])("is still held to %j", (position, code, field) => {
    expect(validated(position)).toMatchObject({ verdict: "BLOCK", findings: [{ code, field }] });
  });

  test("passes at the limits", () => {
    const result = validated({ allowed_assets: [JADE], max_single_trade_usd: 50 });
    expect(result).toMatchObject({ verdict: "PASS", unchecked: [] });
  });

  test.each([
    [{ allowed_assets: ["CAKE"] }, ["position"]],
    [{ max_single_trade_usd: 1 }, ["position"]],
    [{}, []],
  ])("and has no swap, under %j, lists %j as unchecked", (position, unchecked) => {
    expect(validated(position, { action: undefined }).unchecked).toEqual(unchecked);
  });
});

describe("a swap", () => {
  const codesOf = (position, from, to, order_usd) => {
    const swap = { chain_id: 56, token_in: TOKENS[from], token_out: TOKENS[to], order_usd };
    return swapLimits(policyWith(position).position, "", swap).map(({ code }) => code);
  };
  const NOTHING_ALLOWED = { kill_switch: true, allowed_assets: [], max_single_trade_usd: 0 };

  test.each([
    ["USDT", "JADE"],
    ["USDT", "WBNB"],
    ["WBNB", "CAKE"],
    ["ONYX", "JADE"],
  ])("of %s for %s is an entry", (from, to) => {
    const codes = ["kill_switch", "asset_not_allowed", "max_single_trade_usd"];
    expect(codesOf(NOTHING_ALLOWED, from, to, decimalOf(1))).toEqual(codes);
  });

  test.each([
    ["JADE", "USDT"],
    ["JADE", "WBNB"],
    ["WBNB", "USDC"],
  ])("of %s for %s is an exit, which only the kill switch stops", (from, to) => {
    expect(codesOf(NOTHING_ALLOWED, from, to, decimalOf(1))).toEqual(["kill_switch"]);
  });

  test("that cannot be priced is over any cap", () => {
    expect(codesOf({ max_single_trade_usd: 1e9 }, "ONYX", "JADE", null)).toEqual(["max_single_trade_usd"]);
    expect(codesOf({}, "ONYX", "JADE", null)).toEqual([]);
  });
});
