import { describe, expect, test } from "vitest";
import { check, evaluate, format, parsePolicy } from "../../../adapters/library/checker.ts";
import { PACKET_SCHEMA } from "../../../core/check/schema.ts";
import { proposalShape } from "../../../core/gates/proposal.ts";
import { GATES } from "../../../core/gates/table.ts";
import { policyShape } from "../../../core/policy/policy.ts";
import { casesIn, exampleText, NOW, PACKET, PROPOSAL } from "../../support/cases.ts";
import { runInProcess } from "../../support/in-process.ts";
import { newAjv } from "../../support/openapi.ts";
import { fromRoot, scratchFile } from "../../support/paths.ts";

test.each([
  ["{}", "version is missing"],
  ['{"version":"a\\u001b"}', "version must be one line"],
  ['{"version":"a","evidnce":{}}', 'evidnce is not a known key; did you mean "evidence"'],
  ['{"version":"a","evidence":{"max_order":5}}', "evidence.max_order is not a known key"],
  ['{"version":"a","evidence":{"max_order_usd":"5"}}', "evidence.max_order_usd must be a number"],
  ['{"version":"a","evidence":{"max_order_usd":0}}', "evidence.max_order_usd must be a number over 0"],
  ['{"version":"a","evidence":{"max_top10_pct":101}}', "evidence.max_top10_pct"],
  ['{"version":"a","evidence":{"max_tax_bps":NaN}}', "evidence.max_tax_bps"],
  ['{"version":"a","evidence":{"min_liquidity_usd":1e400}}', "evidence.min_liquidity_usd"],
  ['{"version":"a","evidence":null}', "evidence must be an object"],
  ['{"version":"a","rug":{"min_lp_locked_bps":1,"min_lp_locked_bps":0}}', "rug.min_lp_locked_bps appears twice"],
  ['{"version":"a","position":{"max_leverage":0.5}}', "position.max_leverage"],
  ['{"version":"a","slippage":{"require_fields":["volume"]}}', "slippage.require_fields[0]"],
  ['{"version":"a","require":["rugs"]}', "require[0]"],
  ['{"version":"a","enforcement":{"mode":"off"}}', "enforcement.mode"],
  ['{"version":"a","format_version":2}', "the only format that this release"],
  ['{"version":"prototype-v1","slippage":{"max_impact_bps":201}}', 'version may not be "prototype-v1"'],
  ['{"version":"a",}', "trailing comma"],
])("the policy %s is exit 2", async (text, cause) => {
  for (const command of [[], ["gate", "rug"], ["validate"]]) {
    const outcome = await runInProcess([...command, "--input", "-", "--policy", scratchFile("policy.json", text)]);
    expect(outcome).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(cause) });
  }
  expect(() => check("{}", { policy: text })).toThrow(cause);
});

test("a policy keeps the defaults that it omits, and cannot be changed afterwards", () => {
  const policy = parsePolicy({ $schema: "policy.json", version: "desk", evidence: { max_order_usd: 500 } });
  expect(policy.evidence).toEqual({ ...parsePolicy({ version: "prototype-v1" }).evidence, max_order_usd: 500 });
  expect(parsePolicy(JSON.stringify(policy))).toEqual(policy);
  expect(() => policy.require.push("rug")).toThrow(TypeError);
  expect(() => Object.assign(policy.evidence, { max_order_usd: 1e9 })).toThrow(TypeError);
});

test.each([
  ["chain_id", 1, "Unsupported chain"],
  ["market_max_age_seconds", 29.999999, "Stale or future market_observed_at"],
  ["security_max_age_seconds", 119, "Stale or future security_observed_at"],
  ["min_liquidity_usd", 420_001, "Liquidity below floor"],
  ["max_order_usd", 49.99, "Order outside allowed range"],
  ["max_impact_bps", 29, "Excessive price impact"],
  ["max_slippage_bps", 49, "Excessive slippage"],
  ["max_tax_bps", 9, "Excessive token tax"],
  ["max_top10_pct", 37, "Holder concentration above ceiling"],
])("evidence.%s reaches the checker, for that call only", (limit, value, reason) => {
  const packet = { ...PACKET, buy_tax_bps: 10 };
  expect(
    evaluate(packet, { now: NOW, policy: { version: "v", evidence: { [limit]: value } } }).blocked_reasons,
  ).toEqual([reason]);
  expect(evaluate(packet, { now: NOW }).blocked_reasons).toEqual([]);
});

test.each(['é"\\', "\\u0000", "#", '"field_presence_coverage": 1,'])(
  "a policy called %s prints alike by every path",
  async (version) => {
    const policy = JSON.stringify({ version, evidence: { chain_id: 97 } });
    const stdin = JSON.stringify({ ...PACKET, chain_id: 97 });
    const panda = async (...flags) =>
      (
        await runInProcess(["--now", NOW, "--input", "-", "--policy", scratchFile("p.json", policy), ...flags], {
          stdin,
        })
      ).stdout;
    expect(format(check(stdin, { now: NOW, policy }))).toBe(await panda());
    expect(JSON.parse(await panda("--batch"))).toEqual({
      ...JSON.parse(await panda()),
      policy_version: version,
      decision: "RESEARCH",
    });
  },
);

describe("the shipped JSON Schemas", () => {
  const gates = Object.entries(GATES)
    .filter(([name]) => name !== "evidence")
    .map(([name, { schema }]) => [name, schema]);
  const schemas = {
    policy: policyShape.schema,
    packet: PACKET_SCHEMA,
    proposal: proposalShape.schema,
    ...Object.fromEntries(gates),
  };

  test.each(Object.entries(schemas))("%s.json is current (vitest -u writes it)", async (name, schema) => {
    const document = { $schema: "https://json-schema.org/draft/2020-12/schema", title: `Panda ${name}`, ...schema };
    expect(newAjv().validateSchema(document)).toBe(true);
    await expect(`${JSON.stringify(document, null, 2)}\n`).toMatchFileSnapshot(
      fromRoot("docs/schemas", `${name}.json`),
    );
  });

  test("they accept the examples and every case that is not invalid, and refuse a misspelled key", () => {
    const ajv = newAjv();
    const sound = casesIn("gates").filter(({ gate, codes }) => gate in schemas && !codes.includes("invalid_input"));
    const samples = [
      ["policy", JSON.parse(exampleText("policy.json"))],
      ["packet", PACKET],
      ["proposal", PROPOSAL],
      ...sound.map(({ gate, bytes }) => [gate, JSON.parse(bytes)]),
    ];
    for (const [name, sample] of samples) {
      expect(ajv.validate(schemas[name], sample), ajv.errorsText()).toBe(true);
      expect(ajv.validate(schemas[name], { ...sample, extra: 1 })).toBe(name === "packet");
    }
  });
});
