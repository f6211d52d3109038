export const ENTRY_PRICE_SOURCES = ["observed", "agent_estimate", "last_trade", "mid", "vwap"] as const;
export type EntryPriceSource = (typeof ENTRY_PRICE_SOURCES)[number];

export const UNMODELED_RISKS = Object.freeze([
  "front-running",
  "later acts of an owner",
  "reorganisation",
  "a lying node",
]);

/** One value that this very process read from a source. */
export interface Observation {
  readonly field: string;
  readonly source: string;
  readonly block: number | null;
  readonly fetched_at: string;
  readonly reply_sha256: string;
}

/** Who vouches for what in a result. */
export interface VerificationBoundary {
  /** What Panda recomputed itself. */
  readonly verified: readonly string[];
  readonly observed: readonly Observation[];
  /** What was taken on trust. */
  readonly agent_supplied_evidence: {
    readonly feature_columns: readonly string[];
    readonly entry_price_source: EntryPriceSource | null;
    readonly liquidity_source: string | null;
  };
  readonly unmodeled_risks: readonly string[];
}
