// Times the built library, call by call, on proposals of which one in four is blocked.
import { readFileSync } from "node:fs";
import { validate } from "../../../dist/lib/gates.js";
import { keygen, validateAndSign, verify } from "../../../dist/lib/receipt.js";

const example = readFileSync(new URL("../../../fixtures/examples/proposal.json", import.meta.url), "utf8");
const objects = Array.from({ length: 400 }, (_, index) => {
  const proposal = JSON.parse(example);
  proposal.evidence.liquidity_usd = proposal.slippage.liquidity_usd = 200_000 + index * 1234.5;
  proposal.position.portfolio.cash_usd += index;
  if (index % 8 === 0) proposal.units.ui_amount = "5";
  if (index % 8 === 4) proposal.evidence.sell_tax_bps = 900;
  return proposal;
});
const texts = objects.map((proposal) => JSON.stringify(proposal));
const now = "2026-10-16T17:00:00Z";
const { key, pubkey } = await keygen();
const { receipt } = await validateAndSign(texts[1], { key, now });
if (texts.filter((text) => validate(text, { now }).verdict === "PASS").length !== 300)
  throw new Error("three in four must pass");

async function time(calls, work) {
  const micros = [];
  for (let call = -calls / 2; call < calls; call++) {
    const start = performance.now();
    const result = work(Math.abs(call) % texts.length);
    if (result instanceof Promise) await result;
    if (call >= 0) micros.push((performance.now() - start) * 1000);
  }
  micros.sort((a, b) => a - b);
  return { median: micros[calls / 2], p99: micros[calls * 0.99] };
}

console.log(
  JSON.stringify({
    text: await time(20_000, (index) => validate(texts[index], { now })),
    object: await time(6000, (index) => validate(objects[index], { now })),
    sign: await time(2000, (index) => validateAndSign(texts[index], { key, now })),
    verify: await time(1000, () => verify(receipt, { pubkey, input: texts[1], audit: true })),
  }),
);
