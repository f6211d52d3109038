import { parseEther } from "viem";
import { afterAll, beforeAll, expect, test } from "vitest";
import { compile } from "../../../adapters/contracts/compile.ts";
import { BSC_TOKENS } from "../../../core/base/bsc.ts";
import { startChain } from "../../support/chain/chain.ts";
import { randomHex, request } from "../../support/hive/agent.ts";
import { startTestHive } from "../../support/hive/hive.ts";

const { WBNB, USDT, CAKE } = BSC_TOKENS;
const ONE = parseEther("1");
const REGISTRY = CAKE;

let chain;
let hive;
let agent;
let token;
let pair;
beforeAll(async () => {
  chain = await startChain();
  // An ERC-8004 registry is asked only for `balanceOf`, so a token stands in for one.
  hive = await startTestHive({ rpc: chain.url, IDENTITY_REGISTRY: REGISTRY });
  agent = await hive.join();
  token = await chain.deployToken("JADE");
  pair = {
    address: await chain.addV2Liquidity([token, 1000n * ONE], [WBNB, 10n * ONE]),
    abi: chain.artifacts.v2Pair.abi,
  };
});
afterAll(() => Promise.all([hive?.stop(), chain?.stop()]));

const lastTransaction = async () => (await chain.client.getBlock()).transactions[0];

/** Reports the transaction, by default the newest, and gives what the evidence gate makes of it. */
async function report(anomalyType, contractAddress = token, txHash = undefined) {
  const discovery = await agent.discover({ anomalyType, contractAddress, txHash: txHash ?? (await lastTransaction()) });
  const { status, proofs } = await hive.admin(`verify/${discovery.threadId}`);
  return { ...discovery, verdict: proofs[0] ? `${proofs[0].event} ${proofs[0].relation}` : status };
}
const verdict = async (...claim) => (await report(...claim)).verdict;

test("V2: adding, removing and swapping are proved by the pair's logs, for its own tokens only", async () => {
  expect(await verdict("Liquidity Addition")).toBe("Mint pool");
  expect(await verdict("Liquidity Addition", pair.address)).toBe("Mint contract");
  expect(await verdict("Liquidity Addition", USDT)).toBe("mismatch");
  expect(await verdict("Liquidity Removal")).toBe("mismatch");
  await chain.transfer(pair.address, pair.address, ONE);
  await chain.write(pair, "burn", [chain.deployer]);
  expect(await verdict("Liquidity Removal")).toBe("Burn pool");
  await chain.swap([WBNB, ONE], token);
  expect(await verdict("Smart Money / Whale Accumulation", pair.address)).toBe("Swap contract");
  await chain.write(chain.contracts.v2Factory, "createPair", [token, USDT]);
  expect(await verdict("New Liquidity Pool Created")).toBe("PairCreated argument");
});

test("V3: so are the pool's, also when no token moves", async () => {
  const pool = await chain.addV3Liquidity([token, 1000n * ONE], [WBNB, 10n * ONE]);
  expect(await verdict("Liquidity Addition")).toBe("Mint pool");
  await chain.swap([WBNB, ONE], token, { fee: 2500 });
  expect(await verdict("Smart Money / Whale Accumulation", pool)).toBe("Swap contract");
  await chain.write(chain.contracts.v3PositionManager, "decreaseLiquidity", [[1n, ONE, 0n, 0n, 2n ** 64n]]);
  expect(await verdict("Liquidity Removal")).toBe("Burn pool");
  await chain.write(chain.contracts.v3Factory, "createPool", [token, USDT, 500]);
  expect(await verdict("New Liquidity Pool Created")).toBe("PoolCreated argument");
});

test("a Sync log alone proves no change of liquidity, and is not paid", async () => {
  expect((await chain.write(pair, "sync")).logs).toHaveLength(1);
  for (const anomalyType of ["Liquidity Addition", "Liquidity Removal"]) {
    const held = await hive.score(await report(anomalyType, pair.address));
    expect(held).toMatchObject({ code: "unverified", evidence: { status: "mismatch" } });
  }
});

test("a contract that only calls itself a pool of the token is not one", async () => {
  const impostor = await chain.deploy(compile("test/support/hive/Fixtures.sol").ImpostorPool, [token]);
  await chain.write(impostor, "burn");
  expect(await verdict("Liquidity Removal")).toBe("mismatch");
});

test("a failed transaction is a mismatch, and an unknown one is unverified", async () => {
  await expect(chain.transfer(token, agent.address, 2n ** 200n)).rejects.toThrow();
  expect(await verdict("Tax or Blacklist Change")).toBe("mismatch");
  expect(await verdict("Tax or Blacklist Change", token, randomHex(32))).toBe("unverified");
  await chain.approve(token, agent.address);
  expect(await verdict("Tax or Blacklist Change")).toBe("null contract");
  expect(await verdict("Suspicious Approval")).toBe("Approval contract");
});

test("one log pays once, under whatever anomaly or contract it is reported, and no override changes that", async () => {
  await chain.mint(token, pair.address, ONE);
  const claims = [
    await report("Large Token Transfer"),
    await report("Significant Holder Threshold Crossed"),
    await report("Large Token Transfer", pair.address),
  ];
  expect(claims.map((claim) => claim.verdict)).toEqual(["Transfer contract", "Transfer contract", "Transfer argument"]);
  const results = await Promise.all(claims.map((claim) => hive.score(claim, { override: true })));
  expect(results.map(({ reward, note }) => reward?.reason ?? note).sort()).toEqual([
    "discovery",
    "its log has paid for another discovery",
    "its log has paid for another discovery",
  ]);
});

test("a transaction that was paid by override needs another to pay again", async () => {
  await chain.mint(token, agent.address, ONE);
  await hive.score(await report("Liquidity Removal"), { override: true });
  expect((await hive.score(await report("Large Token Transfer"))).error).toMatch(/paid by override/);
});

test("an agent's page shows whether the registry knows it", async () => {
  const credential = async () => (await request(`${hive.url}/agent/${agent.address}`)).body.erc8004;
  expect(await credential()).toEqual({ chain: "BNB Chain", registry: REGISTRY, registered: false });
  await chain.mint(REGISTRY, agent.address, 1n);
  expect((await credential()).registered).toBe(true);
});
