import { readFileSync } from "node:fs";
import { toFunctionSelector } from "viem";
import { expect, test } from "vitest";
import { scanBytecode } from "../../../core/research/chain/bytecode.ts";
import { readCode } from "../../../core/research/chain/code.ts";
import { fromRoot } from "../../support/paths.ts";

function published(path) {
  const { abi, deployedBytecode, evm } = JSON.parse(readFileSync(fromRoot("node_modules", `${path}.json`), "utf8"));
  return { abi, code: deployedBytecode ?? `0x${evm.deployedBytecode.object}` };
}
const ROUTER = "@uniswap/v2-periphery/build/UniswapV2Router02";

test.each([
  ["canonical-weth/build/contracts/WETH9", false],
  ["@uniswap/v2-core/build/UniswapV2Pair", false],
  [ROUTER, false],
  ["@pancakeswap/v3-periphery/artifacts/contracts/NonfungiblePositionManager.sol/NonfungiblePositionManager", true],
  ["@openzeppelin/contracts/build/contracts/TimelockController", false],
])("every function of %s is found", (path, delegates) => {
  const { abi, code } = published(path);
  const selectors = abi.filter(({ type }) => type === "function").map(toFunctionSelector);
  const found = scanBytecode(code);
  expect(selectors.length).toBeGreaterThan(5);
  expect([selectors.filter((selector) => !found.selectors.has(selector)), found.delegates]).toEqual([[], delegates]);
});

test("a function that the code only calls is not its own", () => {
  expect(readCode(published(ROUTER).code).transfers).toBe(false);
});

test("bytes that are pushed, unreachable or in the metadata, are not instructions", () => {
  expect(scanBytecode("0x60f400").delegates).toBe(false);
  expect(scanBytecode("0x00a161615bf40005").delegates).toBe(false);
  // A jump into what only looks like metadata.
  expect(scanBytecode("0x600656a160005b5f5f5f5f5f545af400000d").delegates).toBe(true);
  expect(scanBytecode("0x00f4").delegates).toBe(false);
  expect(scanBytecode("0x005bf4").delegates).toBe(true);
});
