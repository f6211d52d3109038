// What a verifier asks, and the form of the answer.
import type { Instant } from "../base/instant.ts";
import type { GateName, Policy } from "../policy/policy.ts";
import type { Reproducer } from "./reproduce.ts";
import type { Predicate, ReceiptKind } from "./statement.ts";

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

export type Checks = Partial<Record<CheckName, Check>>;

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

export const judged = (holds: boolean, ifSo: string, ifNot: string): Check => ({
  status: holds ? "passed" : "failed",
  message: holds ? ifSo : ifNot,
});

export const skipped = (message: string): Check => ({ status: "skipped", message });
