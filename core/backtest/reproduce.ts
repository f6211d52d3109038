import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { canonicalJson } from "../base/canonical.ts";
import { encodeUtf8 } from "../base/utf8.ts";
import type { Reproducer } from "../receipt/reproduce.ts";
import { runBacktest } from "./backtest.ts";
import { parseUsd } from "./money.ts";
import { type BacktestResult, resultHash } from "./result.ts";

/** Runs a backtest again with the parameters in its receipt. Pieces are read once, and none is kept. */
export function reproduceBacktest(input: string | Uint8Array | Iterable<Uint8Array>): Reproducer {
  return (predicate, policy) => {
    const signed = predicate.result as unknown as BacktestResult;
    const supplied = signed.verification_boundary.agent_supplied_evidence;
    const capital = parseUsd(signed.capital_usd);
    if (capital === null || capital <= 0n) throw new RangeError("capital_usd is no amount above 0");
    const subject = sha256.create();
    const pieces = passing(
      typeof input === "string" ? [encodeUtf8(input)] : input instanceof Uint8Array ? [input] : input,
      (piece) => subject.update(piece),
    );
    // With no `return`, a run that stops early leaves the rest of the input to be hashed.
    const run = runBacktest(
      { [Symbol.iterator]: () => ({ next: () => pieces.next() }) },
      {
        policy,
        capital,
        feeBps: signed.fee_bps,
        decimalMark: signed.decimal_mark,
        entryPriceSource: supplied.entry_price_source,
        liquiditySource: supplied.liquidity_source,
      },
    );
    while (!pieces.next().done);
    return {
      subjectSha256: bytesToHex(subject.digest()),
      isSame: "result" in run && figures(run.result) === figures(signed) && resultHash(signed) === signed.result_hash,
    };
  };
}

function* passing(pieces: Iterable<Uint8Array>, see: (piece: Uint8Array) => void): Generator<Uint8Array> {
  for (const piece of pieces) {
    see(piece);
    yield piece;
  }
}

/** Wording and the policy's hash are left out: a release may reword a warning, or add a section to policies. */
function figures({ rows, rows_sha256, period, decisions, strategy, baseline, reasons }: BacktestResult): string {
  return canonicalJson([rows, rows_sha256, period, decisions, strategy, baseline, reasons]);
}
