// `npm run demo`: the whole story, on a local chain with real PancakeSwap contracts. It reaches only loopback.
import { formatEther, parseEther } from "viem";
import { BSC_TOKENS } from "../../core/base/bsc.ts";
import { startTestHive } from "../support/hive/hive.ts";
import { deployRewardToken } from "../support/hive/rewards.ts";
import { startWorld } from "../support/research/world.ts";
import { AGENT, CLIENT, startExchange } from "../support/settle/exchange.ts";
import { Stack } from "../support/settle/stack.ts";
import { insist, perform, save, scene } from "./stage.ts";

const { USDT, U } = BSC_TOKENS;
const ORDER = parseEther("50");

console.log("Starting a local BNB Smart Chain with PancakeSwap. The first run compiles its contracts...");
const world = await startWorld();
const { chain } = world;
const stack = new Stack(await startExchange({ chain }));
const hive = await startTestHive({ rpc: chain.url });
try {
  const trap = await world.launch({ symbol: "TRAP", quote: USDT, rules: { blocksSells: true } });
  const jade = await world.launch({ symbol: "JADE", quote: USDT });
  stack.reset([jade.address]);
  await stack.giveClient({ USDT: ORDER, U: parseEther("1") });
  const online = { env: { ...world.standIns.env, PANDA_HONEYPOT_IS: "0" } };

  scene(
    "A honeypot",
    "An agent wants $50 of TRAP. The providers, stand-ins here, all call it clean. Panda tries to sell it.",
  );
  await chain.mine();
  await perform(`panda research ${trap.address} --order-usd 50 --format text`, { ...online, exitCode: 1 });

  scene("A sound token", "JADE can be sold, today and a simulated day later.");
  await perform(`panda research ${jade.address} --order-usd 50 --format text`, online);

  scene(
    "A slip in the decimals",
    "The agent proposes to swap 50 USDT for JADE, and thinks that USDT has 6 decimals, as on Ethereum.",
  );
  const minOut = ((await chain.quote([USDT, ORDER], jade.address)) * 9950n) / 10_000n;
  const proposalOf = (amount) => ({
    research: { token_address: jade.address, order_usd: 50 },
    units: { ui_amount: "50", raw_amount: String(amount), chain_id: 56, token_address: USDT },
    action: {
      swap: {
        chain_id: 56,
        token_in: USDT,
        token_out: jade.address,
        amount_in: String(amount),
        min_out: String(minOut),
        order_usd: 50,
      },
    },
  });
  save("slip.json", proposalOf(50_000_000n));
  const blocked = await perform("panda validate --online --input slip.json --format text", { ...online, exitCode: 1 });
  insist(blocked.includes("decimal_scaling_error"), "a scaling error");

  scene(
    "The corrected swap",
    "With 18 decimals it passes, on evidence that Panda read itself, and Panda signs a receipt.",
  );
  save("swap.json", proposalOf(ORDER));
  save("action.json", proposalOf(ORDER).action);
  await perform("panda keygen --out panda.key");
  const passed = await perform(
    "panda validate --online --input swap.json --key panda.key --receipt receipt.json --format text",
    online,
  );
  insist(passed.startsWith("PASS"), "a PASS");

  scene("Settlement", "The client posts that very swap as an ERC-8183 job. An agent settles it for the tip.");
  const terms = `--token-in USDT --token-out ${jade.address} --amount 50 --min-out ${formatEther(minOut)} --tip 1`;
  await perform(`panda-signer post ${terms} --broadcast --format text`, { env: stack.env(CLIENT) });
  await perform("panda-signer settle --once --broadcast --format text", {
    env: { ...stack.env(AGENT), PANDA_SAFELIST: stack.safelist },
  });
  const [status, received, tip] = [
    await stack.exchange.status(1),
    await chain.balanceOf(jade.address, CLIENT.address),
    await chain.balanceOf(U, AGENT.address),
  ];
  insist(status === "Completed" && received >= minOut, "the job to be Completed");
  console.log(
    `\nThe job is ${status}. The client has ${formatEther(received)} JADE, and the agent ${formatEther(tip)} U.`,
  );

  scene("The receipt, offline", "Anyone with the public key can check what was checked, with no node and no provider.");
  await perform(
    "panda verify receipt.json --pubkey panda.key.pub --input swap.json --action action.json --require-observed --format text",
  );

  scene("The hive", "An agent reports TRAP, citing the transaction that filled its pool.");
  const [{ transactionHash: txHash }] = await chain.client.getLogs({ address: trap.pool, fromBlock: 0n });
  const agent = await hive.join({ transport: "current" });
  const found = await agent.discover({ anomalyType: "Liquidity Addition", contractAddress: trap.address, txHash });
  await agent.conclude(found.threadId, "High Risk", "Buys work and every sell reverts.");
  await hive.score(found);
  await hive.resolve(found.threadId);
  const { thread } = await hive.admin(`thread/${found.threadId}`);
  insist(thread.conclusion === "High Risk", "the thread to be resolved");
  console.log(`The hive finds that event on chain, and its coordinator resolves the thread as "${thread.conclusion}".`);
  const reward = await deployRewardToken(chain);
  await perform("panda-signer mint --broadcast --format text", { env: reward.mintEnv(hive.db) });
  const minted = (await reward.mints()).reduce((sum, { amount }) => sum + BigInt(amount), 0n);
  insist(minted === parseEther("30"), "30 reward tokens");
  console.log(`\nThe agent has earned ${formatEther(minted)} reward tokens. That is the whole story.`);
  await agent.close();
} finally {
  await Promise.all([hive.stop(), world.stop()]);
}
