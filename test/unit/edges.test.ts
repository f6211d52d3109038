// Rules at their exact edges, and clauses that no ordinary input tells from their neighbours.
import { expect, test } from "vitest";
import { evaluate } from "../../adapters/library/checker.ts";
import { validate } from "../../adapters/library/gates.ts";
import { validateAndSign } from "../../adapters/library/receipt.ts";
import { toInstant } from "../../core/base/instant.ts";
import { checkSession } from "../../core/hive/login.ts";
import { verifyStatement } from "../../core/receipt/verify.ts";
import { changed, NOW, PACKET, PROPOSAL } from "../support/cases.ts";
import { KEYS } from "../support/keys.ts";
import { cleanRecord, goplusReply, holderRow, lockedFor, wallet } from "../support/research/replies.ts";
import { researchOffline } from "../support/research/run.ts";

const fieldsAtFault = (changes) =>
  validate(changed(PROPOSAL, changes), { now: NOW }).findings.map(({ field }) => field);

test.each([
  ["17:00:00.6", "RESEARCH"],
  ["17:00:00.600001", "ABSTAIN"],
])("with 0.6 seconds of skew allowed, evidence from %s gives %s", (time, decision) => {
  const policy = { version: "skew", evidence: { max_future_seconds: 0.6 } };
  const packet = { ...PACKET, market_observed_at: `2026-10-16T${time}Z` };
  expect(evaluate(packet, { now: NOW, policy }).decision).toBe(decision);
});

test.each([
  ["51000000000000000000", []],
  ["51000000000000000001", ["action.swap.order_usd"]],
])("an order of 50 dollars may move 2 percent more of a dollar token, and no more: %s", (amount, fields) => {
  const ui_amount = `51.${amount.slice(2)}`;
  const changes = { "action.swap.amount_in": amount, "units.raw_amount": amount, "units.ui_amount": ui_amount };
  expect(fieldsAtFault(changes)).toEqual(fields);
});

test.each([
  ["992015", []],
  ["992014", ["action.swap.min_out"]],
])("a quote of 997001 less the stated 50 bps is rounded down: a minimum of %s", (min_out, fields) => {
  const quote = { "slippage.spot_out": "1000000", "slippage.quoted_out": "997001" };
  expect(fieldsAtFault({ ...quote, "slippage.min_out": min_out, "action.swap.min_out": min_out })).toEqual(fields);
});

test.each(["enforcement", "result"])("a receipt is not in block mode if its %s alone says otherwise", async (part) => {
  const { receipt } = await validateAndSign(PROPOSAL, { key: KEYS.key, now: NOW });
  const statement = changed(JSON.parse(Buffer.from(receipt.payload, "base64")), { [`predicate.${part}.mode`]: "flag" });
  const expected = { now: toInstant(NOW), kind: "validate", audit: false, require: [], requireObserved: false };
  expect(verifyStatement(JSON.stringify(statement), "key", expected).checks.mode.status).toBe("failed");
});

test.each([
  [0, 0],
  [1, 50],
])("a lock that ends %i seconds short of 30 days leaves %i percent counted", async (seconds, percent) => {
  const lock = lockedFor(30, "500000000", Date.parse(NOW) - seconds * 1000);
  const goplus = goplusReply(wallet(1), cleanRecord({ holders: [holderRow(wallet(2), "0.5", lock)] }));
  const { fields } = await researchOffline(wallet(1), { goplus }, { now: toInstant(NOW) });
  expect(fields.classified_top10_pct.holders[0].counted_pct).toBe(percent);
});

test.each([{ address: wallet(2) }, { issuedAt: 99 }, { expiresAt: 201 }])(
  "a token that differs from its login by %j is refused",
  (change) => {
    const [login, agent] = [{ address: wallet(1), nonce: "n", issuedAt: 100, expiresAt: 200 }, { status: "active" }];
    expect(checkSession(login, login, agent, 150)).toBe(agent);
    expect(() => checkSession({ ...login, ...change }, login, agent, 150)).toThrow("no current login");
  },
);
