import { formatInstant } from "../base/instant.ts";
import type { Evidence } from "./evidence.ts";
import type { Field } from "./field.ts";
import { known } from "./reading.ts";

export type Boundary = ReturnType<typeof boundaryOf>;

/** A field is observed only if this process read all that it rests on. Nothing in a replay is. */
export function boundaryOf(fields: Readonly<Record<string, Field>>, evidence: Evidence, live: boolean) {
  const ownReads = new Map(
    evidence.consulted.filter(({ supplied }) => live && !supplied).map((c) => [c.source as string, c]),
  );
  const stated = Object.entries(fields).filter(([, { value }]) => value !== null);
  const isObserved = ({ sources }: Field) => sources.length > 0 && sources.every(({ source }) => ownReads.has(source));
  const observed = stated
    .filter(([, field]) => isObserved(field))
    .flatMap(([field, { sources }]) =>
      sources.flatMap(({ source }) => {
        const { time, replySha256 } = ownReads.get(source) ?? {};
        if (!time || !replySha256) return [];
        const block = source === "node" ? (known(evidence.block)?.number ?? null) : null;
        return { field, source, block, fetched_at: formatInstant(time), reply_sha256: replySha256 };
      }),
    );
  const sawPool = observed.some(({ field }) => field === "liquidity_usd");
  return {
    verified: ["structure", "ranges", "clocks", "arithmetic"],
    observed,
    agent_supplied_evidence: {
      feature_columns: stated.filter(([, field]) => !isObserved(field)).map(([name]) => name),
      entry_price_source: sawPool ? "observed" : null,
      liquidity_source: null,
    },
    unmodeled_risks: ["front-running", "later acts of an owner", "reorganisation", "a lying node"],
  };
}
