import { generateKeyPairSync } from "node:crypto";
import { parseEther } from "viem";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { replay, research, Sources, validateOnline } from "../../../adapters/library/research.ts";
import { BSC_TOKENS } from "../../../core/base/bsc.ts";
import { wallet } from "../../support/research/replies.ts";
import { startWorld } from "../../support/research/world.ts";

const { WBNB, USDT, CAKE } = BSC_TOKENS;
let world: Awaited<ReturnType<typeof startWorld>>;
let sources: Sources;
let [sound, soundV3] = ["", ""];
beforeAll(async () => {
  world = await startWorld();
  sound = (await world.launch()).address;
  soundV3 = (await world.launch({ fee: 500 })).address;
});
beforeEach(() => {
  world.standIns.reset();
  sources = new Sources({ ...world.standIns.settings, timeoutSeconds: 50 });
  return world.chain.mine();
});
afterAll(() => world?.stop());

function proposal(token_address, [token_in, amount], token_out, minOut, order_usd = 50) {
  const [amount_in, min_out] = [String(parseEther(amount)), String(minOut)];
  return {
    research: { token_address, order_usd },
    units: { ui_amount: amount, raw_amount: amount_in, decimals: 18 },
    action: { swap: { chain_id: 56, token_in, token_out, amount_in, min_out, order_usd } },
  };
}
const lessHalfPercent = (quote) => (quote * 9950n) / 10_000n + 1n;
const findingsOf = ({ findings }) => findings.map(({ code, field }) => `${code} ${field}`);

describe("validateOnline", () => {
  test("passes a sound token, and lists what it read as observed", async () => {
    const result = await validateOnline(JSON.stringify({ research: { token_address: sound, order_usd: 50 } }), {
      sources,
    });
    expect(result).toMatchObject({ verdict: "PASS", gates: { evidence: "PASS", rug: "PASS", slippage: "PASS" } });
    const { observed, agent_supplied_evidence: supplied } = result.verification_boundary;
    expect(supplied.feature_columns.sort()).toEqual([
      "evidence.order_usd",
      "evidence.slippage_bps",
      "slippage.min_out",
    ]);
    const stated = Object.entries(result.research.sections).flatMap(([gate, input]) =>
      Object.keys(input).map((key) => `${gate}.${key}`),
    );
    const accounted = new Set([...observed.map(({ field }) => field), ...supplied.feature_columns]);
    expect(stated.filter((field) => !accounted.has(field))).toEqual([]);
    const [, block, , hash] = result.research.sections.evidence.evidence_ids[0].split(":");
    expect(observed).toContainEqual(
      expect.objectContaining({
        field: "evidence.liquidity_usd",
        source: "node",
        block: Number(block),
        reply_sha256: hash,
      }),
    );
  });

  test("quotes a buy with the pool's own token, one through a second pool, and a sell, as the routers do", async () => {
    const { chain } = world;
    const bnbFor50 = await chain.quote([USDT, parseEther("50")], WBNB);
    const cases = [
      [sound, [WBNB, "0.0833"], sound, await chain.quote([WBNB, parseEther("0.0833")], sound)],
      [sound, [USDT, "50"], sound, await chain.quote([WBNB, bnbFor50], sound)],
      [soundV3, [USDT, "50"], soundV3, await chain.quote([WBNB, bnbFor50], soundV3, { fee: 500 })],
      [
        sound,
        [sound, "116000"],
        USDT,
        await chain.quote([WBNB, await chain.quote([sound, parseEther("116000")], WBNB)], USDT),
      ],
    ];
    for (const [token, paid, tokenOut, quote] of cases) {
      world.standIns.reset();
      const result = await validateOnline(proposal(token, paid, tokenOut, lessHalfPercent(quote)), { sources });
      expect(result.research.sections.slippage.quoted_out).toBe(String(quote));
      // Locks on V3 positions are unknown, which is worth a flag.
      expect([result.verdict, result.findings.length]).toEqual(token === soundV3 ? ["FLAG", 1] : ["PASS", 0]);
      expect(world.standIns.count("node")).toBeLessThanOrEqual(6);
    }
  });

  test.each([
    ["worth a hundred times its order", "8.33", 50, 4998],
    ["within 2% of its order but over the limit", "0.168", 100, 100.8],
  ])("blocks a swap %s", async (_, amount, order, worth) => {
    const quote = await world.chain.quote([WBNB, parseEther(amount)], sound);
    const result = await validateOnline(proposal(sound, [WBNB, amount], sound, lessHalfPercent(quote), order), {
      sources,
    });
    expect([result.verdict, result.research.sections.evidence.order_usd]).toEqual(["BLOCK", worth]);
    expect(findingsOf(result)).toContain("section_mismatch evidence.order_usd");
  });

  test("blocks a loose minimum, another token, and a payment that has no trusted price", async () => {
    const verdicts = async (...args) => findingsOf(await validateOnline(proposal(...args), { sources }));
    expect(await verdicts(sound, [USDT, "50"], sound, 1n)).toContain("excessive_slippage slippage.min_out");
    expect(await verdicts(sound, [USDT, "50"], soundV3, 1n)).toContain("section_mismatch evidence.token_address");
    const unpriced = await validateOnline(proposal(sound, [CAKE, "50"], sound, 1n), { sources });
    expect([unpriced.verdict, unpriced.research.notes.join()]).toEqual([
      "BLOCK",
      expect.stringContaining("CAKE has no trusted price"),
    ]);
  });

  test("blocks, and says why, on a trap, a wallet, a dead node or an order beyond reach", async () => {
    const trap = await world.launch({ rules: { blocksSells: true } });
    const notesOf = async (token_address, order_usd = 50) => {
      const result = await validateOnline({ research: { token_address, order_usd } }, { sources });
      expect(result.verdict).toBe("BLOCK");
      return result.research.notes.join();
    };
    expect(await notesOf(trap.address)).toContain("the sell failed");
    expect(await notesOf(wallet(1))).toContain("is a wallet");
    expect(await notesOf(sound, 1e30)).toContain("order_usd must be");
    world.standIns.faults.node = "down";
    expect(await notesOf(sound)).toContain("the node could not be reached");
  });

  test("takes a mode, and with a key adds a receipt", async () => {
    const key = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
    const input = { research: { token_address: sound, order_usd: 500 } };
    const { receipt, ...result } = await validateOnline(input, { sources, key, mode: "flag" });
    expect(result).toMatchObject({ verdict: "FLAG", detected: "BLOCK" });
    expect(JSON.parse(atob(receipt.payload)).predicate.result).toEqual(result);
  });

  test("a faulty proposal uses no network, and one changed during the wait is judged as it was", async () => {
    const faulty = await validateOnline({ research: { token_address: sound, order_usd: 50, rpc: "x" } }, { sources });
    expect([findingsOf(faulty), world.standIns.requests]).toEqual([
      expect.arrayContaining(["invalid_input research.rpc"]),
      [],
    ]);
    const input = { research: { token_address: sound, order_usd: 50 } };
    const pending = validateOnline(input, { sources });
    input.research.token_address = wallet(1);
    expect((await pending).verdict).toBe("PASS");
  });
});

describe("research", () => {
  test("concurrent runs for one token share their provider calls", async () => {
    world.standIns.delayMs = 20;
    const reports = await Promise.all(
      [10, 20, 30].map((order_usd) => research({ token_address: sound, order_usd }, { sources })),
    );
    expect(reports.map(({ result }) => result.decision)).toEqual(["RESEARCH", "RESEARCH", "RESEARCH"]);
    expect(["goplus", "sourcify", "etherscan"].map(world.standIns.count)).toEqual([1, 1, 1]);
  });

  test("a bundle of a run with a failure replays to the same fields", async () => {
    world.standIns.faults.sourcify = "error";
    let bundle = "";
    const onBundle = (text) => {
      bundle = text;
    };
    const live = await research({ token_address: soundV3, order_usd: 50 }, { sources, onBundle });
    const { fields, result } = await replay(Buffer.from(`\ufeff${bundle}`, "utf16le"));
    expect([fields, result]).toEqual([live.fields, live.result]);
    expect(fields.provider_conflict.reason).toContain("HTTP 503");
  });

  test("misuse rejects", async () => {
    const request = { token_address: sound, order_usd: 50 };
    await expect(research({ ...request, slipage_bps: 1 }, { sources })).rejects.toThrow('"slippage_bps"');
    await expect(research(request, { sources, polcy: {} })).rejects.toThrow('"policy"');
    await expect(validateOnline({ research: request }, { sources, polcy: {} })).rejects.toThrow('"policy"');
    await expect(replay("{}", { polcy: {} })).rejects.toThrow('"policy"');
    expect(() => new Sources({ ...world.standIns.settings, rcp: "" })).toThrow("no option rcp");
    await expect(research({ token_address: sound, order_usd: 50 }, {})).rejects.toThrow("new Sources()");
    await expect(research({ token_address: sound, order_usd: "50" }, { sources })).rejects.toThrow(
      "order_usd must be a number",
    );
  });
});
