import type { GateName } from "../policy/policy.ts";
import { evidenceGate } from "./evidence.ts";
import type { Gate } from "./gate.ts";
import { intentGate } from "./intent.ts";
import { positionGate } from "./position.ts";
import { rugGate } from "./rug.ts";
import { slippageGate } from "./slippage.ts";
import { unitsGate } from "./units.ts";

export const GATES = {
  evidence: evidenceGate,
  units: unitsGate,
  rug: rugGate,
  slippage: slippageGate,
  position: positionGate,
  intent: intentGate,
} satisfies Record<GateName, Gate>;

/** The outcome of each gate that a proposal ran. */
export type Outcomes = { [Name in GateName]?: ReturnType<(typeof GATES)[Name]["run"]> };
