// What a receipt says, held to what a verifier expects. Signatures are checked before any of this.
import { messageOf } from "../base/errors.ts";
import { addSeconds, compareInstants, formatInstant, type Instant, parseInstant } from "../base/instant.ts";
import { printable } from "../base/printable.ts";
import { plainJson } from "../base/shape/containers.ts";
import type { Fault } from "../base/shape/shape.ts";
import { FIELDS } from "../check/fields.ts";
import type { CheckResult } from "../check/result.ts";
import type { VerificationBoundary } from "../gates/boundary.ts";
import { certificateOf } from "../gates/result.ts";
import { subjectOf } from "../gates/subject.ts";
import type { ValidateResult } from "../gates/validate.ts";
import { policySha256 } from "../policy/hash.ts";
import { type GateName, type Policy, type PolicyFile, parsePolicy } from "../policy/policy.ts";
import { SEVERITIES } from "../policy/sections.ts";
import type { Reproducer, Reproduction } from "./reproduce.ts";
import {
  actionSha256,
  type Predicate,
  predicateTypeOf,
  type ReceiptKind,
  STATEMENT_TYPE,
  type Statement,
} from "./statement.ts";

export const CHECK_NAMES = [
  "signature",
  "kind",
  "certificate",
  "expiry",
  "clock",
  "mode",
  "verdict",
  "subject",
  "rerun",
  "action",
  "policy",
  "gates",
  "observed",
] as const;
export type CheckName = (typeof CHECK_NAMES)[number];

export interface Check {
  readonly status: "passed" | "failed" | "skipped";
  readonly message: string;
}

export interface Verification {
  /** True when no check failed. */
  valid: boolean;
  checks: Record<CheckName, Check>;
  /** The trusted key that signed it. */
  keyid: string | null;
  /** What was signed. Null unless the signature and kind are right. */
  predicate: Predicate | null;
  execution_authorized: false;
}

export interface Expectations {
  readonly now: Instant;
  readonly kind: ReceiptKind;
  /** Asks only whether the receipt is authentic and reproducible, not whether it permits anything now. */
  readonly audit: boolean;
  readonly reproduce?: Reproducer;
  /** JSON text, its bytes, or a value. */
  readonly action?: unknown;
  readonly policy?: Policy;
  readonly require: readonly GateName[];
  readonly requireObserved: boolean;
}

/** How far a signer's clock may run ahead of the verifier's. */
const CLOCK_SKEW_SECONDS = 5;
const CALLERS_FIELDS = ["order_usd", "slippage_bps"];

const judged = (holds: boolean, ifSo: string, ifNot: string): Check => ({
  status: holds ? "passed" : "failed",
  message: holds ? ifSo : ifNot,
});
const skipped = (message: string): Check => ({ status: "skipped", message });

/** The outcome for a receipt that no trusted key signed. Nothing that it says is shown. */
export function unauthentic(message: string): Verification {
  return conclude({ signature: { status: "failed", message } }, null, null);
}

/** `body` is the payload that the trusted key `keyid` signed. */
export function verifyStatement(body: string, keyid: string, expected: Expectations): Verification {
  const signature: Check = { status: "passed", message: `Signed by the trusted key ${keyid}.` };
  try {
    const statement: Statement = JSON.parse(body);
    const type = predicateTypeOf(expected.kind);
    const isKind = statement._type === STATEMENT_TYPE && statement.predicateType === type;
    const kind = judged(
      isKind,
      `It is a ${expected.kind} receipt.`,
      `Its type is ${printable(String(statement.predicateType), 80)}, not ${type}.`,
    );
    if (!isKind) return conclude({ signature, kind }, keyid, null);
    const { predicate } = statement;
    const checks = {
      signature,
      kind,
      certificate: certificate(statement, expected),
      ...standing(predicate, expected),
      ...matches(statement, expected),
    };
    return conclude(checks, keyid, predicate);
  } catch (error) {
    const message = `The signed statement cannot be read by this release of Panda: ${printable(messageOf(error), 200)}`;
    return conclude({ signature, kind: { status: "failed", message } }, keyid, null);
  }
}

function conclude(
  made: Partial<Record<CheckName, Check>>,
  keyid: string | null,
  predicate: Predicate | null,
): Verification {
  const unmade = skipped(predicate === null ? "An earlier check failed." : "Not asked for.");
  const checks = Object.fromEntries(CHECK_NAMES.map((name) => [name, made[name] ?? unmade])) as Verification["checks"];
  return {
    valid: Object.values(checks).every(({ status }) => status !== "failed"),
    checks,
    keyid,
    predicate,
    execution_authorized: false,
  };
}

function certificate({ subject, predicate }: Statement, { kind }: Expectations): Check {
  if (kind !== "validate") return skipped(`A ${kind} result has no certificate.`);
  const result = predicate.result as unknown as ValidateResult;
  const recomputed = certificateOf(subject[0].digest.sha256, result.verdict, result.findings.length, result.timestamp);
  return judged(
    result.certificate === recomputed,
    "The certificate matches the result.",
    "The certificate does not match the result.",
  );
}

/** Whether the receipt is one to act on now. An audit reports the same facts and holds none against it. */
function standing(predicate: Predicate, { kind, now, audit }: Expectations): Partial<Record<CheckName, Check>> {
  if (kind === "backtest") {
    const check = skipped("A backtest permits no action.");
    return { expiry: check, clock: check, mode: check, verdict: check };
  }
  const { enforcement, clock, result } = predicate;
  const verdict = kind === "validate" ? result.verdict : (result.result as CheckResult).decision;
  const said = `The verdict is ${verdict}.`;
  const checks = {
    expiry: expiry(predicate, now),
    clock: judged(
      clock.source === "host",
      "It was made on the signer's own clock.",
      "It was made on a clock that the caller chose.",
    ),
    mode:
      kind === "validate"
        ? judged(
            enforcement?.mode === "block" && result.mode === "block",
            "It was made in block mode.",
            `It was made in ${result.mode} mode, which blocks nothing.`,
          )
        : skipped("Research has no modes."),
    verdict: judged(verdict === "PASS" || verdict === "FLAG" || verdict === "RESEARCH", said, said),
  };
  const waived = ([name, check]: [string, Check]) => [
    name,
    check.status === "failed" ? skipped(`${check.message} An audit allows that.`) : check,
  ];
  return audit ? Object.fromEntries(Object.entries(checks).map(waived)) : checks;
}

function expiry({ clock, expires_at }: Predicate, now: Instant): Check {
  const [made, end] = [parseInstant(clock.time), parseInstant(expires_at ?? "")];
  if (made !== null && compareInstants(made, addSeconds(now, CLOCK_SKEW_SECONDS)) > 0) {
    return { status: "failed", message: `It is dated ${clock.time}, which is in the future.` };
  }
  return judged(
    made !== null && end !== null && compareInstants(now, end) <= 0,
    `At ${formatInstant(now)}, it is good until ${expires_at}.`,
    `It expired at ${expires_at}.`,
  );
}

/** The checks that the verifier asked for. */
function matches({ subject, predicate }: Statement, expected: Expectations): Partial<Record<CheckName, Check>> {
  // Reading it again fills in whatever a later release has added, so old and new policies compare alike.
  const policy = () => parsePolicy(predicate.policy as PolicyFile);
  return {
    ...(expected.reproduce && reproduced(expected.reproduce(predicate, policy()), subject[0].digest.sha256)),
    ...(expected.action !== undefined && { action: action(expected.action, predicate) }),
    ...(expected.policy && { policy: samePolicy(expected.policy, policy(), predicate) }),
    ...(expected.require.length > 0 && { gates: gates(expected, predicate) }),
    ...(expected.requireObserved && { observed: observed(predicate) }),
  };
}

function reproduced({ subjectSha256, isSame }: Reproduction, signedSha256: string): Partial<Record<CheckName, Check>> {
  const subject = judged(
    subjectSha256 === signedSha256,
    "The input is the one that was signed.",
    "The input is not, byte for byte, the one that was signed.",
  );
  if (subject.status === "failed") return { subject, rerun: skipped("The input is another.") };
  return {
    subject,
    rerun: judged(isSame, "Deciding it again gives the same.", "Deciding it again gives something else."),
  };
}

function action(given: unknown, { action_sha256: signed, result }: Predicate): Check {
  const subject = subjectOf(given);
  if (!("json" in subject))
    return { status: "failed", message: `The action cannot be read. ${subject.unreadable.message}` };
  const faults: Fault[] = [];
  const value = plainJson.read(subject.json, "", faults);
  const isSame = faults.length === 0 && actionSha256(value) === signed;
  return judged(
    isSame,
    (result.unchecked as string[] | undefined)?.includes("action")
      ? "The action is the one that was signed, but no rule checked all of it."
      : "The action is the one that was checked.",
    signed === null ? "It is about no action." : "It is about another action.",
  );
}

function samePolicy(expected: Policy, signed: Policy, { enforcement }: Predicate): Check {
  if (policySha256(expected) !== policySha256(signed)) {
    return { status: "failed", message: `It was made under other limits, those of policy "${signed.version}".` };
  }
  const [used, meant] = [enforcement ?? expected.enforcement, expected.enforcement].map((each) =>
    SEVERITIES.indexOf(each.block_severity_at_or_above),
  );
  return judged(
    (used as number) <= (meant as number),
    `It was made under policy "${signed.version}".`,
    "It was made with a looser severity threshold than the policy's.",
  );
}

function gates({ require: required, kind }: Expectations, predicate: Predicate): Check {
  // In a research result, `gates` holds input for gates that have not run.
  const ran = (kind === "validate" ? predicate.result.gates : {}) as ValidateResult["gates"];
  const absent = required.filter((name) => ran[name] === undefined);
  return judged(
    absent.length === 0,
    `These gates ran: ${required.join(", ")}.`,
    `These gates did not run: ${absent.join(", ")}.`,
  );
}

function observed(predicate: Predicate): Check {
  const boundary = predicate.result.verification_boundary as VerificationBoundary;
  const supplied = boundary.agent_supplied_evidence.feature_columns.map((column) =>
    column.replace(/^(evidence|packet)\./, ""),
  );
  const isTrusted = FIELDS.some((field) => !CALLERS_FIELDS.includes(field) && supplied.includes(field));
  return judged(
    boundary.observed.length > 0 && !isTrusted,
    "Panda read the evidence itself.",
    "The evidence was supplied by the agent, not read by Panda.",
  );
}
