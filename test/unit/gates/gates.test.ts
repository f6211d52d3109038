import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { parsePolicy } from "../../../adapters/library/checker.ts";
import { gate, validate } from "../../../adapters/library/gates.ts";
import { canonicalJson } from "../../../core/base/canonical.ts";
import { certificateOf } from "../../../core/gates/result.ts";
import { changed, NOW, PROPOSAL } from "../../support/cases.ts";
import { runInProcess } from "../../support/in-process.ts";

const sha256 = (data) => createHash("sha256").update(data).digest("hex");
const validated = (changes, options) => validate(changed(PROPOSAL, changes), { now: NOW, ...options });

test.each([
  ["", "PASS", 0, 0, "sha256:3ae44951a3a3abeb33e2bc2b7020910fecac638de5ed263853af81c479dcf6fd"],
  ["hello", "FLAG", 1, 1700000000000, "sha256:6e41836ac7218f11c3daa11fe030e1b065695035ddf75c611e43abb808ec4e10"],
])("the certificate of %j", (subject, verdict, count, timestamp, certificate) => {
  expect(certificateOf(sha256(subject), verdict, count, timestamp)).toBe(certificate);
});

test("a result names what was seen and what would pass, under a certificate of the bytes as received", () => {
  const input = Buffer.from('\ufeff{"ui_amount": "1.1", "raw_amount": "1100000", "decimals": 18}', "utf16le");
  expect(gate("units", input, { now: "2026-01-01T00:00:00.123999Z", mode: "flag" })).toEqual({
    gate: "units",
    verdict: "FLAG",
    detected: "BLOCK",
    mode: "flag",
    findings: [
      {
        code: "decimal_scaling_error",
        severity: "critical",
        field: "raw_amount",
        message: expect.any(String),
        observed: "1100000",
        limit: "1100000000000000000",
      },
    ],
    unchecked: ["chain_id", "token_address"],
    subject_sha256: sha256(input),
    timestamp: 1767225600123,
    certificate: `sha256:${sha256(`${sha256(input)}:FLAG:1:1767225600123`)}`,
    execution_authorized: false,
  });
});

test("blockSeverityAtOrAbove stands in for the policy's threshold", () => {
  const rounded = { ui_amount: "1", raw_amount: "1001", decimals: 3 };
  expect(gate("units", rounded).verdict).toBe("FLAG");
  expect(gate("units", rounded, { blockSeverityAtOrAbove: "medium" }).verdict).toBe("BLOCK");
  expect(() => gate("units", rounded, { blockSeverityAtOrAbove: "severe" })).toThrow("must be one of low, medium");
});

test("an object's subject is its RFC 8785 form", () => {
  expect(gate("units", { ui_amount: "1", raw_amount: "1", decimals: 0 }).subject_sha256).toBe(
    sha256('{"decimals":0,"raw_amount":"1","ui_amount":"1"}'),
  );
});

describe.each(["block", "flag", "audit"])("bad input blocks in %s mode, naming the field", (mode) => {
  const RAW = [
    "units.raw_amount",
    "slippage.spot_out",
    "slippage.quoted_out",
    "slippage.min_out",
    "action.swap.amount_in",
    "action.swap.min_out",
  ];
  const USD = [
    "slippage.liquidity_usd",
    "slippage.volume_24h_usd",
    "position.trade.trade_usd",
    "position.portfolio.cash_usd",
    "position.portfolio.positions.WBNB",
    "action.swap.order_usd",
  ];
  test.each([
    [RAW, ["0x10", "1e18", "1.0", "-1", "+1", " 1", "1\n", "", "1_000", "１", String(2n ** 256n), 1, null, ["1"]]],
    [USD, [-1, "-0.01", "1,000", "$5", "1e3", "", "NaN", "0x10", true, null, {}]],
    [["units.ui_amount"], [1.1, "-1", "1,1", ".5", "1e3", ""]],
    [["units.decimals"], [-1, 1.5, 256, "18"]],
    [["position.trade.leverage"], [0, 0.999, "0.0001", -2, null]],
    [["position.trade.side"], ["BUY", "hold", null]],
    [
      ["rug.can_mint", "rug.sell_passed"],
      ["false", "0", 0, undefined],
    ],
    [["rug.extra", "position.trade.size", "declared.verified", "observed"], [true]],
    [["declared.entry_price_source"], ["oracle"]],
  ])("%j", (fields, values) => {
    for (const [field, value] of fields.flatMap((field) => values.map((value) => [field, value]))) {
      const { verdict, findings } = validated({ [field]: value }, { mode });
      expect([verdict, findings[0]], `${field} = ${value}`).toEqual([
        "BLOCK",
        expect.objectContaining({ code: "invalid_input", field }),
      ]);
    }
  });

  test.each([
    ['{"units":{"decimals":6,"decimals":18}}', "units.decimals appears twice"],
    ['{"rug":{},"rug":{}}', "rug appears twice"],
    ['{"evidence":{"finalized":false,"finalized":true}}', "evidence.finalized appears twice"],
    ['{"unit":{}}', 'did you mean "units"'],
    [" ".repeat(2 ** 20 + 1), "1 MiB"],
    [`{"action":${"[".repeat(1000)}`, "1000"],
    [Buffer.from([0x22, 0xe9, 0x22]), "UTF-8"],
    [{ units: { raw_amount: 1n } }, "units.raw_amount is a BigInt"],
    [{ slippage: { liquidity_usd: Number.NaN } }, "slippage.liquidity_usd is NaN"],
    [undefined, "undefined"],
  ])("unreadable input %#", (input, cause) => {
    const { verdict, findings } = validate(input, { mode });
    expect([verdict, findings[0].message]).toEqual(["BLOCK", expect.stringContaining(cause)]);
  });
});

test("no amount passes through a float, and every limit is met exactly", () => {
  for (let n = 1; n <= 100; n++) {
    const tenths = { ui_amount: (n / 10).toFixed(1), raw_amount: `${n}${"0".repeat(17)}`, decimals: 18 };
    expect(gate("units", tenths).verdict).toBe("PASS");
    expect(gate("units", { ...tenths, raw_amount: `${n}${"0".repeat(14)}128` }).verdict).toBe("FLAG");
    const policy = { version: "n", position: { max_position_pct: n, max_daily_loss_pct: n } };
    const position = (usd) => ({
      trade: { asset: "A", side: "buy", trade_usd: usd },
      portfolio: { total_value_usd: 1, cash_usd: 2, daily_pnl_usd: `-${usd}`, positions: {} },
    });
    expect(gate("position", position(n / 100), { policy }).findings).toEqual([]);
    expect(gate("position", position(`${(n / 100).toFixed(2)}00000000000000001`), { policy }).findings).toHaveLength(2);
  }
});

test("a flood of faults or a deep action gives a bounded result", () => {
  const positions = Object.fromEntries(Array.from({ length: 20_000 }, (_, n) => [`asset ${n}`, -1]));
  expect(validated({ "position.portfolio.positions": positions }).findings).toHaveLength(20);
  const deep = `{"units":${JSON.stringify(PROPOSAL.units)},"action":${"[".repeat(999)}${"]".repeat(999)}}`;
  expect(validate(deep)).toMatchObject({ verdict: "PASS", unchecked: ["action"] });
});

describe("the verification boundary", () => {
  test("everything that a caller sent is agent-supplied, whatever it declares", () => {
    const {
      observed,
      agent_supplied_evidence: supplied,
      unmodeled_risks,
      verified,
    } = validated({ "evidence.observed": ["liquidity_usd"] }).verification_boundary;
    expect(observed).toEqual([]);
    expect(supplied.feature_columns).toHaveLength(18 + 5 + 10 + 6 + 8 + 6);
    expect(supplied.feature_columns).toEqual(
      expect.arrayContaining(["evidence.liquidity_usd", "position.trade.side", "action.swap.order_usd"]),
    );
    expect(supplied).toMatchObject({ entry_price_source: "observed", liquidity_source: "PancakeSwap V2 reserves" });
    expect([unmodeled_risks.length, verified.length]).toEqual([4, 6]);
  });

  test("undeclared sources are null, and what was not checked is listed", () => {
    const result = validated({
      declared: undefined,
      "action.memo": "hi",
      "position.trade.asset": "JADE",
      "position.portfolio.daily_pnl_usd": undefined,
    });
    expect(result.verification_boundary.agent_supplied_evidence).toMatchObject({
      entry_price_source: null,
      liquidity_source: null,
    });
    expect(result.unchecked).toEqual(["position.portfolio.daily_pnl_usd", "position.trade.asset", "action"]);
  });

  test("the worth of a swap with no dollar token in it is listed as unchecked", () => {
    const WBNB = "0xbb4cdb9cbd36b01bd1cbaebf2de08d9173bc095c";
    expect(validated({ "action.swap.token_in": WBNB, "units.token_address": WBNB }).unchecked).toEqual([
      "action.swap.order_usd",
    ]);
    expect(validated({}).unchecked).toEqual([]);
  });

  test("the policy's hash is that of its complete values", () => {
    const policy = { version: "mine", rug: { min_lp_locked_bps: 1 } };
    expect(validated({}, { policy }).policy_sha256).toBe(sha256(canonicalJson(parsePolicy(policy))));
    expect(validated({}, { policy: { ...policy, evidence: { max_order_usd: 100 } } }).policy_sha256).toBe(
      validated({}, { policy }).policy_sha256,
    );
  });
});

describe("the commands", () => {
  test("a file that cannot be read is a BLOCK, and an unknown gate is wrong usage", async () => {
    const missing = await runInProcess(["gate", "rug", "--mode", "audit", "--input", "no-such.json"]);
    expect([missing.code, JSON.parse(missing.stdout).findings[0].message]).toEqual([
      1,
      expect.stringContaining("no such file"),
    ]);
    expect(await runInProcess(["gate", "unit", "--input"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('did you mean "units"'),
    });
    expect(await runInProcess(["validate", "--input", "--rpc", "http://127.0.0.1:1"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("needs --online"),
    });
  });

  test("the text report shows each finding, what block mode would say, and no raw control character", async () => {
    const stdin = JSON.stringify(
      changed(PROPOSAL, {
        "units.ui_amount": "5",
        "position.trade.asset": "\u001b[2J",
        "declared.liquidity_source": "\u009b",
      }),
    );
    const { code, stdout } = await runInProcess(
      ["validate", "--input", "--now", NOW, "--mode", "flag", "--format", "text"],
      { stdin },
    );
    expect(code).toBe(0);
    expect(stdout).toMatch(/^FLAG {2}validate: 1 finding\n.*Block mode would say BLOCK/);
    expect(stdout).toMatch(/decimal_scaling_error at units.raw_amount\n.*is 50 tokens, not 5\./);
    expect(stdout).toMatch(/^[\n -~]+$/);
  });
});
