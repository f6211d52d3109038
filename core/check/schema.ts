import { ADDRESS_PATTERN } from "../base/address.ts";
import type { JsonSchema } from "../base/shape/shape.ts";
import { FIELDS, type Field } from "./fields.ts";

const amount = (description: string) => ({ description, type: ["number", "null"], minimum: 0 });
const flag = (description: string) => ({ description, type: ["boolean", "null"] });
const time = (description: string) => ({
  description: `${description} ISO 8601 with a zone.`,
  type: ["string", "null"],
});

const properties: Record<Field, JsonSchema> = {
  token_address: { description: "The token's contract.", type: ["string", "null"], pattern: ADDRESS_PATTERN.source },
  chain_id: { description: "56 for BNB Smart Chain, written as an integer.", type: ["integer", "null"] },
  evidence_ids: {
    description: "Where the evidence came from.",
    type: ["array", "null"],
    items: { type: "string", minLength: 1 },
    minItems: 1,
  },
  liquidity_usd: amount("The pool's value in US dollars."),
  order_usd: amount("The size of the order in US dollars."),
  price_impact_bps: amount("How far the order moves the price, in basis points (100 is 1%)."),
  slippage_bps: amount("How far below the quote the order may fill, in basis points."),
  buy_tax_bps: amount("The token's own fee on a buy, in basis points."),
  sell_tax_bps: amount("The token's own fee on a sell, in basis points."),
  classified_top10_pct: amount("The percentage held by the ten largest holders, leaving out pools, burns and locks."),
  source_verified: flag("Whether the contract's source is published and matches its code."),
  sell_simulation_passed: flag("Whether a simulated sell completed."),
  permissions_reviewed: flag("Whether every power of the contract's owner is known."),
  dangerous_permissions: flag("Whether someone can mint, pause, blacklist, change the tax or upgrade."),
  provider_conflict: flag("Whether two sources disagree."),
  finalized: flag("Whether the chain was read at a finalized block."),
  market_observed_at: time("When liquidity and impact were observed."),
  security_observed_at: time("When the oldest of the other evidence was observed."),
};

export const PACKET_SCHEMA: JsonSchema = {
  description: "Evidence about one token. Null means unknown, and any unknown abstains. Other keys are not read.",
  type: "object",
  properties,
  required: FIELDS,
};
