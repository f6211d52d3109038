import { runBacktest } from "../../../core/backtest/backtest.ts";
import { defaultPolicy } from "../../../core/policy/policy.ts";
import { toJsonLines } from "./rows.ts";

/** Runs rows, text or bytes, by default with $1,000 and no fee. `pieceBytes` cuts the input up. */
export function backtest(input, { pieceBytes = 1 << 30, ...changes } = {}) {
  const bytes = Buffer.from(Array.isArray(input) ? toJsonLines(input) : input);
  const pieces = Array.from({ length: Math.ceil(bytes.length / pieceBytes) }, (_, index) =>
    bytes.subarray(index * pieceBytes, (index + 1) * pieceBytes),
  );
  const parameters = {
    policy: defaultPolicy(),
    capital: 1_000_000_000n,
    feeBps: 0,
    entryPriceSource: null,
    liquiditySource: null,
  };
  return runBacktest(pieces, { ...parameters, ...changes });
}

export const placesOf = ({ errors }) =>
  errors?.map(({ code, row, column }) => [code.replace("E_EVIDENCE_", ""), row, column]);
