import { canonicalJson } from "../base/canonical.ts";
import { sha256Hex } from "../base/sha256.ts";
import { counted, grouped } from "../base/words.ts";
import { type EntryPriceSource, UNMODELED_RISKS, type VerificationBoundary } from "../gates/boundary.ts";
import { COLUMNS } from "./columns.ts";
import type { DecimalMark } from "./csv/numbers.ts";
import type { Performance } from "./ledger.ts";
import type { ReasonWorth } from "./reasons.ts";

type WarningCode = "synthetic_data" | "few_trades" | "cash_short" | "unreadable_values";

export interface Warning {
  readonly code: WarningCode;
  readonly message: string;
}

export interface BacktestResult {
  readonly policy_version: string;
  readonly policy_sha256: string;
  readonly capital_usd: string;
  readonly fee_bps: number;
  /** Only if it was declared. */
  readonly decimal_mark?: DecimalMark;
  readonly rows: number;
  /** The first decision and the last resolution. */
  readonly period: { readonly from: string; readonly to: string };
  readonly decisions: { readonly RESEARCH: number; readonly ABSTAIN: number };
  readonly strategy: Performance;
  readonly baseline: Performance;
  readonly reasons: readonly ReasonWorth[];
  readonly warnings: readonly Warning[];
  readonly verification_boundary: VerificationBoundary;
  readonly rows_sha256: string;
  readonly execution_authorized: false;
  readonly result_hash: string;
}

const FEW_TRADES = 30;

/** The decimal mark is left out, because it says how a file was written and not what it holds. */
export function resultHash(result: Omit<BacktestResult, "result_hash">): string {
  return sha256Hex(canonicalJson({ ...result, decimal_mark: undefined, result_hash: undefined }));
}

export function boundaryOf(
  entryPriceSource: EntryPriceSource | null,
  liquiditySource: string | null,
): VerificationBoundary {
  return {
    verified: [
      "structure: each row's times and prices, no evidence dated after its decision, no decision twice",
      "ledger: each decision under the policy, and the cash that follows, to a millionth of a dollar",
    ],
    observed: [],
    agent_supplied_evidence: {
      feature_columns: COLUMNS,
      entry_price_source: entryPriceSource,
      liquidity_source: liquiditySource,
    },
    unmodeled_risks: UNMODELED_RISKS,
  };
}

export function warningsOf(
  strategy: Performance,
  baseline: Performance,
  syntheticRows: number,
  unreadableValues: number,
): Warning[] {
  const warnings: Warning[] = [];
  const warn = (code: WarningCode, message: string) => warnings.push({ code, message });
  if (syntheticRows > 0) {
    warn(
      "synthetic_data",
      `Synthetic data: the evidence IDs mark ${counted(syntheticRows, "row")} as made up. These figures say nothing about any real market.`,
    );
  }
  if (strategy.trades < FEW_TRADES) {
    warn(
      "few_trades",
      `The strategy made ${counted(strategy.trades, "trade")}. With fewer than ${FEW_TRADES}, the result is mostly chance.`,
    );
  }
  if (strategy.skipped + baseline.skipped > 0) {
    warn(
      "cash_short",
      `Cash ran short: the strategy skipped ${counted(strategy.skipped, "row")} and the baseline ${grouped(baseline.skipped)}, so the comparison depends on the capital.`,
    );
  }
  if (unreadableValues > 0) {
    warn(
      "unreadable_values",
      `The checker could not read ${counted(unreadableValues, "value")}. A row with one abstains.`,
    );
  }
  return warnings;
}
