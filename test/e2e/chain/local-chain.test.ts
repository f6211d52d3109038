import { parseEther } from "viem";
import { afterAll, beforeAll, expect, test } from "vitest";
import { compile } from "../../../adapters/contracts/compile.ts";
import { BSC_TOKENS } from "../../../core/base/bsc.ts";
import { startChain } from "../../support/chain/chain.ts";

const { WBNB, USDT } = BSC_TOKENS;
let chain: Awaited<ReturnType<typeof startChain>>;
beforeAll(async () => {
  chain = await startChain();
});
afterAll(() => chain?.stop());

test("V2 charges 0.25%, and a swap gives what the router quoted", async () => {
  const amount = parseEther("1");
  const expected = (amount * 9975n * parseEther("30000000")) / (parseEther("50000") * 10000n + amount * 9975n);
  expect(await chain.quote([WBNB, amount], USDT)).toBe(expected);
  expect(await chain.swap([WBNB, amount], USDT)).toBe(expected);
});

test.each([100, 500, 2500, 10000])("a V3 swap at fee %i gives what the quoter quoted", async (fee) => {
  const token = await chain.deployToken("T", 6);
  await chain.addV3Liquidity([token, 10n ** 12n], [USDT, parseEther("1000000")], { fee, ticks: [-2000, 2000] });
  const quote = await chain.quote([USDT, parseEther("1")], token, { fee });
  expect(Number(quote)).toBeCloseTo(1_000_000 - fee, -1);
  expect(await chain.swap([USDT, parseEther("1")], token, { fee })).toBe(quote);
});

test("a snapshot can be restored twice, and finalized trails by two blocks", async () => {
  const restore = await chain.snapshot();
  const before = await chain.balanceOf(USDT, chain.deployer);
  for (const amount of [1n, 2n]) {
    await chain.mint(USDT, chain.deployer, amount);
    await restore();
    expect(await chain.balanceOf(USDT, chain.deployer)).toBe(before);
  }
  const finalized = await chain.client.getBlock({ blockTag: "finalized" });
  expect((await chain.client.getBlockNumber()) - finalized.number).toBe(2n);
});

test("a revert and a missing source each name their cause", async () => {
  await expect(chain.transfer(USDT, WBNB, 2n ** 200n)).rejects.toThrow("balance too low");
  expect(() => compile("test/Absent.sol")).toThrow("test/Absent.sol is in neither the project nor a package");
});
