import { describe, expect, test } from "vitest";
import { parsePolicy } from "../../../adapters/library/checker.ts";
import { validate } from "../../../adapters/library/gates.ts";
import { BSC_TOKENS } from "../../../core/base/bsc.ts";
import { decimalOf } from "../../../core/base/decimal.ts";
import { swapLimits } from "../../../core/gates/trade-limits.ts";
import { changed, NOW, PROPOSAL } from "../../support/cases.ts";

const JADE = PROPOSAL.action.swap.token_out;
const TOKENS = {
  ...BSC_TOKENS,
  JADE,
  ONYX: `0x${"2".repeat(40)}`,
  ETHEREUMS_WETH: "0xc02aaa39b223fe8d0a0e5c4f27ead9083c756cc2",
};
const NOTHING_ALLOWED = { kill_switch: true, allowed_assets: [], max_single_trade_usd: 0 };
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

describe("a proposal with a position", () => {
  const codesOf = (position, changes) =>
    validate(changed(PROPOSAL, changes), { now: NOW, policy: policyWith(position) }).findings.map(({ code }) => code);

  test("is told of each broken limit once", () => {
    expect(codesOf(NOTHING_ALLOWED, {})).toEqual(["kill_switch", "asset_not_allowed", "max_single_trade_usd"]);
  });

  test("is capped by the dollars that it pays, when it states a little less", () => {
    const amount = "50900000000000000000";
    const more = { "action.swap.amount_in": amount, "units.raw_amount": amount, "units.ui_amount": "50.9" };
    expect(codesOf({ max_single_trade_usd: 50 }, more)).toEqual(["max_single_trade_usd"]);
    expect(codesOf({ max_single_trade_usd: 50.9 }, more)).toEqual([]);
  });
});

describe("a swap in another wrapping", () => {
  const { swap } = PROPOSAL.action;
  const findingsOn = (action) => validate({ ...PROPOSAL, action }, { now: NOW }).findings;

  test.each(
    [
      swap,
      { Swap: swap },
      { trade: { swap } },
      { params: swap },
      { swaps: [swap] },
      [[{ swap }]],
      { swap, afterwards: { swap } },
      { swap, SWAP: swap },
      { call: { tokenIn: swap.token_in, tokenOut: swap.token_out } },
      { arguments: JSON.stringify([swap]) },
      JSON.stringify({ arguments: JSON.stringify(swap) }),
    ].map((action) => [action]),
  )("is invalid input: %j", (action) => {
    expect(findingsOn(action)).toMatchObject([{ code: "invalid_input", field: "action" }]);
  });

  test("is not seen in an action that only speaks of one", () => {
    expect(findingsOn({ swap, note: { text: 'a "swap" of token_in', kind: "swap" } })).toEqual([]);
  });
});

describe("a swap", () => {
  const codesOf = (position, from, to, order_usd) => {
    const swap = { chain_id: 56, token_in: TOKENS[from], token_out: TOKENS[to], amount_in: 1n, order_usd };
    return swapLimits(policyWith(position).position, "", swap).map(({ code }) => code);
  };

  test.each([
    ["USDT", "JADE"],
    ["USDT", "WBNB"],
    ["WBNB", "CAKE"],
    ["ONYX", "JADE"],
    ["ONYX", "CAKE"],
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

  test("for the address of another chain's token is not for that token", () => {
    const limits = { allowed_assets: ["ETH", TOKENS.ETH] };
    expect(codesOf(limits, "USDT", "ETHEREUMS_WETH", decimalOf(1))).toEqual(["asset_not_allowed"]);
    expect(codesOf(limits, "USDT", "ETH", decimalOf(1))).toEqual([]);
  });

  test("that cannot be priced is over any cap", () => {
    expect(codesOf({ max_single_trade_usd: 1e9 }, "ONYX", "JADE", null)).toEqual(["max_single_trade_usd"]);
    expect(codesOf({}, "ONYX", "JADE", null)).toEqual([]);
  });
});
