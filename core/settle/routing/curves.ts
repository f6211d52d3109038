import type { Address } from "../../base/address.ts";
import { constantProductOut, type Reserves } from "../../base/pancakeswap.ts";

/** One pool in one direction. Pools are told apart by identity. */
export interface Pool {
  readonly tokenIn: Address;
  readonly tokenOut: Address;
  /** A V3 tier, or 0 for V2. */
  readonly fee: number;
  /** V2 only. They give every quote exactly, so a V2 pool is never asked for one. */
  readonly reserves?: Reserves;
}

export interface PoolSwap {
  readonly pool: Pool;
  readonly amountIn: bigint;
}

/** Work that yields V3 swaps to be quoted at one block. Each answer is null if the pool cannot take the whole amount. */
export type Quoting<Result> = Generator<readonly PoolSwap[], Result, readonly (bigint | null)[]>;

type Point = readonly [amountIn: bigint, amountOut: bigint];

/** What each pool pays for any amount, as far as quotes have shown. */
export class Curves {
  readonly #quotes = new Map<Pool, Map<bigint, bigint | null>>();
  readonly #points = new Map<Pool, Point[]>();

  *learn(swaps: readonly PoolSwap[]): Quoting<void> {
    const unknown = swaps.filter(({ pool, amountIn }) => {
      const quotes = this.#quotes.get(pool) ?? new Map();
      if (pool.reserves !== undefined || amountIn <= 0n || quotes.has(amountIn)) return false;
      this.#quotes.set(pool, quotes.set(amountIn, null));
      return true;
    });
    const answers = unknown.length === 0 ? [] : yield unknown;
    for (const [index, { pool, amountIn }] of unknown.entries()) {
      const amountOut = answers[index] ?? null;
      if (amountOut === null) continue;
      this.#quotes.get(pool)?.set(amountIn, amountOut);
      const points: Point[] = [...(this.#points.get(pool) ?? []), [amountIn, amountOut]];
      this.#points.set(
        pool,
        points.sort(([a], [b]) => (a < b ? -1 : 1)),
      );
    }
  }

  /** A straight line between quotes, and level after the last. A pool's curve is concave, so this is never too high. */
  estimate(pool: Pool, amountIn: bigint): bigint {
    if (pool.reserves !== undefined) return constantProductOut(amountIn, pool.reserves);
    let [lastIn, lastOut] = [0n, 0n];
    for (const [nextIn, nextOut] of this.#points.get(pool) ?? []) {
      if (amountIn <= nextIn) return lastOut + ((nextOut - lastOut) * (amountIn - lastIn)) / (nextIn - lastIn);
      [lastIn, lastOut] = [nextIn, nextOut];
    }
    return lastOut;
  }

  /** As much of `amountIn` as the pool is known to take. */
  fillable(pool: Pool, amountIn: bigint): bigint {
    const most = pool.reserves === undefined ? (this.#points.get(pool)?.at(-1)?.[0] ?? 0n) : amountIn;
    return most < amountIn ? most : amountIn;
  }

  /** What each swap pays when they run in this order, each moving its pool for the next. Null if one pays nothing. */
  *quoteInTurn(swaps: readonly PoolSwap[]): Quoting<bigint[] | null> {
    const loads = new Map<Pool, bigint>();
    const totals = swaps.map(({ pool, amountIn }) => {
      loads.set(pool, (loads.get(pool) ?? 0n) + amountIn);
      return { pool, amountIn: loads.get(pool) as bigint };
    });
    yield* this.learn(totals);

    const paid = new Map<Pool, bigint>();
    const amountsOut = swaps.map(({ pool, amountIn }, index) => {
      const load = (totals[index] as PoolSwap).amountIn;
      const paidBefore = paid.get(pool) ?? 0n;
      const amountOut =
        pool.reserves === undefined
          ? (this.#quotes.get(pool)?.get(load) ?? 0n) - paidBefore
          : constantProductOut(amountIn, [pool.reserves[0] + load - amountIn, pool.reserves[1] - paidBefore]);
      paid.set(pool, paidBefore + amountOut);
      return amountOut;
    });
    return amountsOut.every((amount) => amount > 0n) ? amountsOut : null;
  }
}
