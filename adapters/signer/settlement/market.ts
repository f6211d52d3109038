import { erc20Abi, parseAbi } from "viem";
import { type Address, lowerAddress, ZERO_ADDRESS } from "../../../core/base/address.ts";
import { BSC_TOKENS, PANCAKESWAP, STABLECOINS } from "../../../core/base/bsc.ts";
import type { Decimal } from "../../../core/base/decimal.ts";
import { allowedPriceLimit, V3_FEE_TIERS } from "../../../core/base/pancakeswap.ts";
import type { Pool, PoolSwap } from "../../../core/settle/routing/curves.ts";
import { findRoute, MAX_LEGS, type Order, type Route } from "../../../core/settle/routing/route.ts";
import type { ChainNode } from "../chain/node.ts";
import { type Block, tryReadAll, view } from "../chain/read.ts";

type Trade = Pick<Order, "tokenIn" | "tokenOut" | "amountIn">;

/** A pool as the chain has it. For V2 `state` is the reserves; for V3 it starts with the square root of the price. */
interface FoundPool {
  readonly address: Address;
  readonly fee: number;
  readonly state: readonly [bigint, bigint];
}

const ABI = parseAbi([
  "function getPair(address, address) view returns (address)",
  "function getPool(address, address, uint24) view returns (address)",
  "function getReserves() view returns (uint256, uint256)",
  "function slot0() view returns (uint256 sqrtPriceX96, int256 tick)",
  "function quoteExactInputSingle((address, address, uint256, uint24, uint160)) view returns (uint256, uint160)",
]);

const { WBNB } = BSC_TOKENS;
const FEES = [0, ...V3_FEE_TIERS];
const SPOT_PARTS = 1000n;

/** PancakeSwap V2 and V3 at one block. A request that fails throws: it is never taken for a missing pool. */
export class Market {
  readonly #node: ChainNode;
  readonly #block: Block;
  readonly #pairs = new Map<string, Promise<FoundPool[]>>();

  constructor(node: ChainNode, block: Block) {
    this.#node = node;
    this.#block = block;
  }

  /** The best route through `hops`, net of gas at `gasPrice`. */
  async route(trade: Trade, hops: readonly Address[], gasPrice: bigint): Promise<Route | null> {
    const [pools, gasCost] = await Promise.all([
      this.#pools(trade, hops),
      this.#proceeds({ tokenIn: WBNB, tokenOut: trade.tokenOut, amountIn: gasPrice * 1_000_000n }),
    ]);
    return this.#find({ ...trade, millionGasCost: gasCost ?? 0n, maxLegs: MAX_LEGS }, pools);
  }

  /** What the whole amount would sell for. Null if nothing buys it. */
  async saleUsd(tokenIn: Address, amountIn: bigint): Promise<Decimal | null> {
    if (STABLECOINS.includes(tokenIn) || amountIn === 0n) return { units: amountIn, scale: 18 };
    for (const tokenOut of STABLECOINS) {
      const units = await this.#proceeds({ tokenIn, tokenOut, amountIn });
      if (units !== null) return { units, scale: 18 };
    }
    return null;
  }

  /** The amount at the price of a small sale, so that a thin pool cannot make a large order look small. */
  async worthUsd(token: Address, amount: bigint): Promise<Decimal | null> {
    const part = amount < SPOT_PARTS * SPOT_PARTS || STABLECOINS.includes(token) ? amount : amount / SPOT_PARTS;
    const [sale, half] = await Promise.all([this.saleUsd(token, part), this.saleUsd(token, part / 2n)]);
    // A pool that even the small sale moves by 1% gives no price.
    if (sale === null || (half !== null && sale.units < (2n * half.units * 99n) / 100n)) return null;
    return part === amount ? sale : { ...sale, units: (sale.units * amount) / part };
  }

  /** What the route would pay at the rates that a small part of each leg gets. */
  async spotOut({ legs }: Route): Promise<bigint> {
    let total = 0n;
    for (const { path, amountIn, amountOut } of legs) {
      const [tokenIn, tokenOut] = [path[0].tokenIn, (path[1] ?? path[0]).tokenOut];
      const part = amountIn / SPOT_PARTS;
      const small = await this.#find({ tokenIn, tokenOut, amountIn: part, millionGasCost: 0n, maxLegs: 1 }, path);
      const unhindered = small === null ? 0n : (small.amountOut * amountIn) / part;
      total += unhindered > amountOut ? unhindered : amountOut;
    }
    return total;
  }

  /** Twice what the route's last pools hold of the output token. The other side of a pool is not counted on. */
  async liquidity({ legs }: Route): Promise<bigint> {
    const lastPools = [...new Set(legs.map(({ path }) => (path[1] ?? path[0]) as MarketPool))];
    const reads = lastPools.map(({ tokenOut, address }) => view(tokenOut, erc20Abi, "balanceOf", [address]));
    const balances = await tryReadAll(this.#node, reads, this.#block);
    return 2n * balances.reduce<bigint>((total, balance) => total + (balance ?? 0n), 0n);
  }

  async #proceeds(trade: Trade): Promise<bigint | null> {
    if (trade.tokenIn === trade.tokenOut) return trade.amountIn;
    const route = await this.#find(
      { ...trade, millionGasCost: 0n, maxLegs: 1 },
      await this.#pools(trade, Object.values(BSC_TOKENS)),
    );
    return route?.amountOut ?? null;
  }

  async #find(order: Order, pools: readonly Pool[]): Promise<Route | null> {
    const search = findRoute(order, pools);
    let step = search.next();
    while (!step.done) step = search.next(await this.#quote(step.value));
    return step.value;
  }

  async #quote(swaps: readonly PoolSwap[]): Promise<(bigint | null)[]> {
    const limitOf = (index: number) => (swaps[index]?.pool as MarketPool | undefined)?.sqrtPriceLimit;
    const reads = swaps.map(({ pool, amountIn }, index) =>
      view(PANCAKESWAP.v3Quoter, ABI, "quoteExactInputSingle", [
        [pool.tokenIn, pool.tokenOut, amountIn, pool.fee, limitOf(index)],
      ]),
    );
    const quotes = await tryReadAll(this.#node, reads, this.#block);
    // A swap that stops at the limit has not spent its whole input.
    return quotes.map((quote, index) => (quote === null || quote[1] === limitOf(index) ? null : quote[0]));
  }

  async #pools({ tokenIn, tokenOut }: Trade, hops: readonly Address[]): Promise<MarketPool[]> {
    const others = hops.filter((hop) => hop !== tokenIn && hop !== tokenOut);
    const pairs: Pair[] = [[tokenIn, tokenOut]];
    for (const hop of others) pairs.push([tokenIn, hop], [hop, tokenOut]);

    const unknown = pairs.filter((pair) => !this.#pairs.has(keyOf(pair)));
    const lookUp = this.#lookUp(unknown);
    for (const [index, pair] of unknown.entries()) {
      this.#pairs.set(
        keyOf(pair),
        lookUp.then((found) => found[index] ?? []),
      );
    }
    const found = await Promise.all(pairs.map((pair) => this.#pairs.get(keyOf(pair))));
    return pairs.flatMap((pair, index) => (found[index] ?? []).map((pool) => directed(pool, pair)));
  }

  async #lookUp(pairs: readonly Pair[]): Promise<FoundPool[][]> {
    const slots = pairs.flatMap((pair) => FEES.map((fee) => ({ pair, fee })));
    const addressReads = slots.map(({ pair, fee }) =>
      fee === 0
        ? view(PANCAKESWAP.v2Factory, ABI, "getPair", pair)
        : view(PANCAKESWAP.v3Factory, ABI, "getPool", [...pair, fee]),
    );
    const addresses = await tryReadAll(this.#node, addressReads, this.#block);
    if (addresses.includes(null)) throw new Error("PancakeSwap's factories do not answer on this chain");
    const existing = slots
      .map((slot, index) => ({ ...slot, address: lowerAddress(addresses[index] as Address) }))
      .filter(({ address }) => address !== ZERO_ADDRESS);
    const stateReads = existing.map(({ address, fee }) => view(address, ABI, fee === 0 ? "getReserves" : "slot0"));
    const states = await tryReadAll(this.#node, stateReads, this.#block);
    return pairs.map((wanted) =>
      existing.flatMap(({ pair, address, fee }, index) => {
        const state = states[index];
        return pair === wanted && state && state[0] > 0n ? { address, fee, state } : [];
      }),
    );
  }
}

type Pair = readonly [tokenIn: Address, tokenOut: Address];

interface MarketPool extends Pool {
  readonly address: Address;
  readonly sqrtPriceLimit?: bigint;
}

function keyOf(pair: Pair): string {
  return pair.toSorted().join();
}

function directed({ address, fee, state }: FoundPool, [tokenIn, tokenOut]: Pair): MarketPool {
  const sellsToken0 = tokenIn < tokenOut;
  const pool = { address, fee, tokenIn, tokenOut };
  if (fee === 0) return { ...pool, reserves: sellsToken0 ? state : [state[1], state[0]] };
  // Without a limit, a quote in a drained pool walks every tick and burns the whole batch's gas.
  // This one lets the price move fourfold.
  const limit = sellsToken0 ? state[0] / 2n : state[0] * 2n;
  return {
    ...pool,
    sqrtPriceLimit: allowedPriceLimit(limit),
  };
}
