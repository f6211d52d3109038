import { canonicalJson } from "../base/canonical.ts";
import type { Instant } from "../base/instant.ts";
import { type Json, JsonObject, parseJson } from "../base/json/tree.ts";
import { sha256Hex } from "../base/sha256.ts";
import type { Fault, Read } from "../base/shape/shape.ts";
import { policySha256 } from "../policy/hash.ts";
import { GATE_NAMES, type GateName, type Policy } from "../policy/policy.ts";
import { AGREEMENT_CODES, checkAgreement } from "./agreement.ts";
import { type Observation, UNMODELED_RISKS, type VerificationBoundary } from "./boundary.ts";
import { freshUntil } from "./evidence.ts";
import { type Finding, findingsOf, INVALID_INPUT, invalidInput } from "./finding.ts";
import type { Facts, Outcome } from "./gate.ts";
import { type Proposal, proposalShape, type researchRequestShape, type Swap, swapShape } from "./proposal.ts";
import { type GateResult, gateResult, type Settings, type Verdict, verdictOf } from "./result.ts";
import { subjectOf } from "./subject.ts";
import { GATES, type Outcomes } from "./table.ts";

const RESEARCHED_GATES = ["evidence", "rug", "slippage"] as const;
const SWAP_GATES: readonly GateName[] = ["evidence", "units", "slippage"];
const SWAP_COLUMNS = Object.keys(swapShape.members).map((key) => `action.swap.${key}`);
/** What stays the caller's word in sections that research filled. */
const CALLERS_IN_RESEARCH = ["evidence.order_usd", "evidence.slippage_bps", "slippage.min_out"];

export const VALIDATE_CODES = {
  [INVALID_INPUT]: "critical",
  research_incomplete: "critical",
  ...AGREEMENT_CODES,
} as const;
const finding = findingsOf(VALIDATE_CODES);

/** The sections that Panda filled itself; null for one that it could not. */
export type ResearchSections = Readonly<Record<(typeof RESEARCHED_GATES)[number], object | null>>;

/** What research read for a proposal, in this very process. Nothing in an input can stand for it. */
export interface Researched {
  readonly sections: ResearchSections;
  /** Fields are named with their section: `evidence.liquidity_usd`. */
  readonly observed: readonly Observation[];
  /** For people: waivers that were used, and why a field is null. */
  readonly notes: readonly string[];
}

export interface ValidateResult extends GateResult {
  gates: Partial<Record<GateName, Verdict>>;
  policy_version: string;
  policy_sha256: string;
  verification_boundary: VerificationBoundary;
  /** Only when Panda did the research itself. */
  research?: Omit<Researched, "observed">;
}

/** A result, and what else its receipt binds. */
export interface Validation {
  readonly result: ValidateResult;
  readonly actionSha256: string | null;
  readonly freshUntil: Instant | undefined;
}

export type ResearchRequest = Read<typeof researchRequestShape> & { readonly swap: Swap | undefined };

/** What a proposal asks to have researched; undefined if it asks for nothing, or is too faulty to be worth it. */
export function researchRequestOf(input: unknown, policy: Policy): ResearchRequest | undefined {
  const subject = subjectOf(input);
  if (!("json" in subject)) return undefined;
  const { proposal, faults } = readProposal(subject.json, policy, true);
  return faults.length === 0 && proposal.research ? { ...proposal.research, swap: proposal.action?.swap } : undefined;
}

/** Runs the gates that a proposal has sections for, and holds the sections to one another. It never throws on input. */
export function validateProposal(input: unknown, settings: Settings, researched?: Researched): Validation {
  const { policy, now, enforcement } = settings;
  const subject = subjectOf(input);
  const { proposal, faults } =
    "json" in subject
      ? readProposal(subject.json, policy, researched !== undefined)
      : { proposal: {} as Partial<Proposal>, faults: [] };
  const findings: Finding[] = "json" in subject ? faults.map(invalidInput) : [subject.unreadable];

  const outcomes: Partial<Record<GateName, Outcome>> = {};
  const gates: ValidateResult["gates"] = {};
  const [verified, columns, unchecked]: [string[], string[], string[]] = [[], [], []];
  for (const name of GATE_NAMES) {
    const filled = researched?.sections[name as keyof ResearchSections];
    const section = filled ? parseJson(JSON.stringify(filled)) : proposal[name];
    if (section === undefined && filled === undefined) continue;
    const outcome = section === undefined ? notResearched(name) : GATES[name].run(section, name, policy, now);
    outcomes[name] = outcome;
    gates[name] = verdictOf(outcome.findings, enforcement);
    findings.push(...outcome.findings);
    unchecked.push(...outcome.unchecked);
    columns.push(...(filled ? outcome.read.filter((field) => CALLERS_IN_RESEARCH.includes(field)) : outcome.read));
    if (outcome.input !== undefined) verified.push(`${name}: ${GATES[name].verifies}`);
  }

  const { action, declared, research } = proposal;
  const asked: [string, Facts][] =
    researched && research
      ? [
          [
            "research",
            { token: ["token_address", research.token_address], orderUsd: ["order_usd", research.order_usd] },
          ],
        ]
      : [];
  const agreement = checkAgreement(outcomes as Outcomes, action?.swap, asked);
  findings.push(...agreement.findings);
  unchecked.push(...agreement.unchecked, ...(action?.isOpaque ? ["action"] : []));
  if (action?.swap) columns.push(...SWAP_COLUMNS);
  if (verified.length > 1)
    verified.push(`agreement: that the sections ${action?.swap ? "and the swap " : ""}describe one trade`);

  const { execution_authorized, ...common } = gateResult("validate", subject.sha256, { findings, unchecked }, settings);
  const packet = (outcomes as Outcomes).evidence?.input;
  const result: ValidateResult = {
    ...common,
    gates,
    policy_version: policy.version,
    policy_sha256: policySha256(policy),
    verification_boundary: {
      verified,
      observed: researched?.observed ?? [],
      agent_supplied_evidence: {
        feature_columns: columns,
        entry_price_source: declared?.entry_price_source ?? null,
        liquidity_source: declared?.liquidity_source ?? null,
      },
      unmodeled_risks: UNMODELED_RISKS,
    },
    ...(researched && { research: { sections: researched.sections, notes: researched.notes } }),
    execution_authorized,
  };
  return {
    result,
    // Only a receipt needs these, so they are worked out on demand.
    get actionSha256() {
      return action?.value === undefined ? null : sha256Hex(canonicalJson(action.value));
    },
    get freshUntil() {
      return freshUntil(packet?.get("market_observed_at"), packet?.get("security_observed_at"), policy.evidence);
    },
  };
}

function notResearched(name: GateName): Outcome {
  const message = `Research could not find what the ${name} gate needs, and unknown is not safe.`;
  return { findings: [finding("research_incomplete", name, message, null, null)], read: [], unchecked: [] };
}

function readProposal(json: Json, policy: Policy, isOnline: boolean): { proposal: Partial<Proposal>; faults: Fault[] } {
  const faults: Fault[] = [];
  const proposal: Partial<Proposal> = proposalShape.read(json, "", faults);
  if (!(json instanceof JsonObject)) return { proposal, faults };
  const fault = (field: string, problem: string) => faults.push({ field, problem, observed: null, expected: null });

  const filled: readonly GateName[] = json.has("research") ? RESEARCHED_GATES : [];
  for (const name of filled) if (json.has(name)) fault(name, "must be left out, because research fills it");
  if (filled.length > 0 && !isOnline && faults.length === 0) fault("research", "needs Panda to be run with --online");
  const isRun = (name: GateName) => json.has(name) || filled.includes(name);
  for (const name of GATE_NAMES.filter((name) => !isRun(name))) {
    if (policy.require.includes(name)) fault(name, "is missing, and the policy requires this gate");
    else if (proposal.action?.swap && SWAP_GATES.includes(name))
      fault(name, "is missing, and a swap requires this gate");
  }
  if (!GATE_NAMES.some(isRun)) fault("", `names no gate; give one or more of ${GATE_NAMES.join(", ")}`);
  return { proposal, faults };
}
