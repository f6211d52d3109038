// The checker as one would write it with a schema library: JSON.parse, ajv, hand-written gates, JSON.stringify.
import Ajv from "ajv";
import addFormats from "ajv-formats";
import { FIELDS, FLAG_FIELDS, NUMBER_FIELDS, TIME_FIELDS } from "../../../core/check/fields.ts";
import { INVALIDATION, SUMMARIES, UNCERTAINTIES } from "../../../core/check/result.ts";

const each = (fields, schema) => Object.fromEntries(fields.map((field) => [field, schema]));

const validate = addFormats(new Ajv({ allErrors: true }), { mode: "fast" }).compile({
  type: "object",
  required: FIELDS,
  properties: {
    token_address: { type: "string", pattern: "^0x[0-9a-fA-F]{40}$" },
    chain_id: { const: 56 },
    evidence_ids: { type: "array", minItems: 1, items: { type: "string", pattern: "\\S" } },
    ...each(NUMBER_FIELDS, { type: "number", minimum: 0 }),
    ...each(FLAG_FIELDS, { type: "boolean" }),
    ...each(TIME_FIELDS, { type: "string", format: "date-time" }),
  },
});

export function checkWithAjv(text, nowMs) {
  const packet = JSON.parse(text);
  const reasons = validate(packet)
    ? []
    : validate.errors.map((error) => `Missing or invalid ${error.instancePath.slice(1)}`);
  const marketAge = nowMs - Date.parse(packet.market_observed_at);
  const securityAge = nowMs - Date.parse(packet.security_observed_at);
  if (marketAge < 0 || marketAge > 60_000) reasons.push("Stale or future market_observed_at");
  if (securityAge < 0 || securityAge > 300_000) reasons.push("Stale or future security_observed_at");
  if (packet.liquidity_usd < 100_000) reasons.push("Liquidity below floor");
  if (packet.order_usd <= 0 || packet.order_usd > 100) reasons.push("Order outside allowed range");
  if (packet.price_impact_bps > 100) reasons.push("Excessive price impact");
  if (packet.slippage_bps > 100) reasons.push("Excessive slippage");
  if (Math.max(packet.buy_tax_bps, packet.sell_tax_bps) > 500) reasons.push("Excessive token tax");
  if (packet.classified_top10_pct > 40) reasons.push("Holder concentration above ceiling");
  if (packet.source_verified === false) reasons.push("Required check failed: source_verified");
  if (packet.sell_simulation_passed === false) reasons.push("Required check failed: sell_simulation_passed");
  if (packet.permissions_reviewed === false) reasons.push("Required check failed: permissions_reviewed");
  if (packet.finalized === false) reasons.push("Required check failed: finalized");
  if (packet.dangerous_permissions === true) reasons.push("Risk veto: dangerous_permissions");
  if (packet.provider_conflict === true) reasons.push("Risk veto: provider_conflict");
  let present = 0;
  for (const field of FIELDS) present += packet[field] == null ? 0 : 1;
  const decision = reasons.length === 0 ? "RESEARCH" : "ABSTAIN";
  const result = {
    token_key: `${packet.chain_id}:${packet.token_address}`,
    evidence_ids: packet.evidence_ids,
    policy_version: "prototype-v1",
    decision,
    blocked_reasons: reasons,
    field_presence_coverage: Math.round((present * 1000) / 18) / 1000,
    summary: SUMMARIES[decision],
    uncertainties: UNCERTAINTIES,
    invalidation: INVALIDATION,
    execution_authorized: false,
  };
  return JSON.stringify(result, null, 2);
}
