import { type JsonObject, parseJson } from "../base/json/tree.ts";
import type { Read } from "../base/shape/shape.ts";
import { policySha256 } from "../policy/hash.ts";
import { GATE_NAMES, type GateName, type Policy } from "../policy/policy.ts";
import { AGREEMENT_CODES, checkAgreement } from "./agreement.ts";
import { type Observation, UNMODELED_RISKS, type VerificationBoundary } from "./boundary.ts";
import { type Finding, findingsOf, INVALID_INPUT, invalidInput } from "./finding.ts";
import type { Facts, Outcome } from "./gate.ts";
import {
  type Proposal,
  type RESEARCHED_GATES,
  readProposal,
  type researchRequestShape,
  type Swap,
  swapShape,
} from "./proposal.ts";
import { type GateResult, gateResult, type Settings, type Verdict, verdictOf } from "./result.ts";
import { subjectOf } from "./subject.ts";
import { GATES, type Outcomes } from "./table.ts";
import { killSwitch, limitsEntries, swapLimits } from "./trade-limits.ts";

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
type ResearchSections = Readonly<Record<(typeof RESEARCHED_GATES)[number], object | null>>;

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
  readonly action: unknown;
  readonly packet: JsonObject | undefined;
}

export type ProposedResearch = Read<typeof researchRequestShape> & { readonly swap: Swap | undefined };

/** What a proposal asks to have researched; undefined if it asks for nothing, or is too faulty to be worth it. */
export function researchRequestOf(input: unknown, policy: Policy): ProposedResearch | undefined {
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
  const statements = {
    outcomes: outcomes as Outcomes,
    swap: action?.swap,
    research: researched && research && askedFacts(research),
  };
  const agreement = checkAgreement(statements, policy);
  // Neither leaving `position` out nor what it says is a way around the limits that need no portfolio.
  const limits = policy.position;
  const broken = action?.swap ? swapLimits(limits, "action.swap", action.swap) : killSwitch(limits, "");
  findings.push(...broken.filter(({ code }) => !outcomes.position?.findings.some((found) => found.code === code)));
  if (outcomes.position === undefined && !action?.swap && limitsEntries(limits)) unchecked.push("position");
  findings.push(...agreement.findings);
  unchecked.push(...agreement.unchecked, ...(action?.isOpaque ? ["action"] : []));
  if (action?.swap) columns.push(...SWAP_COLUMNS);
  if (verified.length > 1)
    verified.push(`agreement: that the sections ${action?.swap ? "and the swap " : ""}describe one trade`);

  const common = gateResult("validate", subject.sha256, { findings, unchecked }, settings);
  const result: ValidateResult = Object.assign(common, {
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
  });
  if (researched) result.research = { sections: researched.sections, notes: researched.notes };
  return { result, action: action?.value, packet: (outcomes as Outcomes).evidence?.input };
}

function askedFacts({ token_address, order_usd }: Read<typeof researchRequestShape>): Facts {
  return { token: ["token_address", token_address], orderUsd: ["order_usd", order_usd] };
}

function notResearched(name: GateName): Outcome {
  const message = `Research could not find what the ${name} gate needs, and unknown is not safe.`;
  return { findings: [finding("research_incomplete", name, message, null, null)], read: [], unchecked: [] };
}
