import { INPUT_ERROR } from "../check/result.ts";
import { firstRule, RULES } from "../check/rules.ts";
import { formatUsd } from "./money.ts";
import type { Row } from "./rows.ts";

/** What some blocked rows would have made, had each been entered with cash to spare. */
export interface Worth {
  readonly rows_blocked: number;
  /** Of those, the rows with no valid order, taxes or impact. They add nothing to the amounts. */
  readonly rows_unpriced: number;
  readonly losses_avoided_usd: string;
  readonly gains_missed_usd: string;
  /** Losses avoided less gains missed. */
  readonly net_usd: string;
}

export interface ReasonWorth extends Worth {
  readonly reason: string;
  /** The rows that no other reason blocked: what would get through without this one. */
  readonly alone: Worth;
}

const REASONS = [...RULES.map(({ reason }) => reason), `${INPUT_ERROR}a key appears twice`];

class Tally {
  rows = 0;
  #unpriced = 0;
  #losses = 0n;
  #gains = 0n;

  add({ cost, payout }: Row): void {
    this.rows++;
    if (cost === null) this.#unpriced++;
    else if (payout < cost) this.#losses += BigInt(cost) - BigInt(payout);
    else this.#gains += BigInt(payout) - BigInt(cost);
  }

  worth(): Worth {
    return {
      rows_blocked: this.rows,
      rows_unpriced: this.#unpriced,
      losses_avoided_usd: formatUsd(this.#losses),
      gains_missed_usd: formatUsd(this.#gains),
      net_usd: formatUsd(this.#losses - this.#gains),
    };
  }
}

/** Each reason that blocked a row, in the checker's order. */
export function worthOfReasons(rows: readonly Row[]): ReasonWorth[] {
  const tallies = REASONS.map((reason) => ({ reason, all: new Tally(), alone: new Tally() }));
  const count = (index: number, row: Row, isAlone: boolean) => {
    tallies[index]?.all.add(row);
    if (isAlone) tallies[index]?.alone.add(row);
  };
  for (const row of rows) {
    const { failed } = row;
    if (failed === null) count(RULES.length, row, true);
    else
      for (let rest = failed; rest !== 0; rest &= rest - 1) count(firstRule(rest), row, (failed & (failed - 1)) === 0);
  }
  return tallies.flatMap(({ reason, all, alone }) =>
    all.rows > 0 ? { reason, ...all.worth(), alone: alone.worth() } : [],
  );
}
