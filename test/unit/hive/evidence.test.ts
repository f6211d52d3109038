import { pad, toEventSelector } from "viem";
import { expect, test } from "vitest";
import { ZERO_ADDRESS } from "../../../core/base/address.ts";
import { judgeEvidence } from "../../../core/hive/evidence.ts";
import { ANOMALY_TYPES } from "../../../core/hive/vocabulary.ts";

const [CITED, OTHER] = ["a", "b"].map((digit) => `0x${digit.repeat(40)}`);
const log = (signature, address, indexed = [], data = "0x") => ({
  address,
  topics: [toEventSelector(signature), ...indexed.map((value) => pad(value))],
  data,
});
const judge = (anomalyType, logs, { pools = [], contractAddress = CITED, ...receipt } = {}) =>
  judgeEvidence({ anomalyType, contractAddress }, { succeeded: true, to: OTHER, logs, ...receipt }, pools);

const TRANSFER = "Transfer(address,address,uint256)";
const WHALE = "Smart Money / Whale Accumulation";

test.each([
  [TRANSFER, "Large Token Transfer", "Significant Holder Threshold Crossed", WHALE],
  ["Approval(address,address,uint256)", "Suspicious Approval"],
  ["Burn(address,uint256,uint256,address)", "Liquidity Removal"],
  ["Burn(address,int24,int24,uint128,uint256,uint256)", "Liquidity Removal"],
  ["Mint(address,uint256,uint256)", "Liquidity Addition"],
  ["Mint(address,address,int24,int24,uint128,uint256,uint256)", "Liquidity Addition"],
  ["Swap(address,uint256,uint256,uint256,uint256,address)", WHALE],
  ["Swap(address,address,int256,int256,uint160,uint128,int24)", WHALE],
  ["Swap(address,address,int256,int256,uint160,uint128,int24,uint128,uint128)", WHALE],
  ["PairCreated(address,address,address,uint256)", "New Liquidity Pool Created"],
  ["PoolCreated(address,address,uint24,int24,address)", "New Liquidity Pool Created"],
  ["Upgraded(address)", "Proxy Implementation Changed"],
  ["AdminChanged(address,address)", "Proxy Implementation Changed", "Ownership / Admin Change"],
  ["OwnershipTransferred(address,address)", "Ownership / Admin Change"],
  ["RoleGranted(bytes32,address,address)", "Ownership / Admin Change"],
  ["Sync(uint112,uint112)"],
])("%s proves just the anomalies that it should", (signature, ...proven) => {
  expect(ANOMALY_TYPES.filter((type) => judge(type, [log(signature, CITED)]).status === "verified")).toEqual(proven);
});

test("a log counts by where it comes from or whom it names, the strongest first", () => {
  const pool = `0x${"c".repeat(40)}`;
  const logs = [
    log(TRANSFER, OTHER, [OTHER, OTHER], pad("0x01")),
    log(TRANSFER, OTHER, [OTHER, CITED], pad("0x01")),
    log(TRANSFER, pool),
    log(TRANSFER, CITED),
  ];
  expect(judge(WHALE, logs, { pools: [pool] }).proofs.map(({ position, relation }) => [position, relation])).toEqual([
    [3, "contract"],
    [2, "pool"],
    [1, "argument"],
  ]);
});

test("an amount that looks like the address names nobody, and neither does the zero address", () => {
  expect(judge(WHALE, [log(TRANSFER, OTHER, [OTHER, OTHER], pad(CITED))]).status).toBe("mismatch");
  const mint = log(TRANSFER, OTHER, [ZERO_ADDRESS, OTHER], pad("0x01"));
  expect(judge(WHALE, [mint], { contractAddress: ZERO_ADDRESS }).status).toBe("mismatch");
});

test("a tax change needs a call to the contract, and a failed transaction proves nothing", () => {
  const tax = "Tax or Blacklist Change";
  expect(judge(tax, [], { to: CITED }).status).toBe("verified");
  expect(judge(tax, [], { to: null }).status).toBe("mismatch");
  expect(judge(tax, [], { to: CITED, succeeded: false }).reason).toBe("the transaction failed");
  expect(judge(WHALE, [log(TRANSFER, CITED)], { succeeded: false }).status).toBe("mismatch");
});
