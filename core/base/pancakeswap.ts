// The pools' own arithmetic, in base units.

export const V2_FEE_BPS = 25n;
/** In millionths. */
export const V3_FEE_TIERS = [100, 500, 2500, 10000] as const;

const MIN_SQRT_PRICE = 4_295_128_740n;
const MAX_SQRT_PRICE = 1_461_446_703_485_210_103_287_273_052_203_988_822_378_723_970_341n;

export type Reserves = readonly [reserveIn: bigint, reserveOut: bigint];

/** What a V2 pair pays. Rounds down, as the pair does. */
export function constantProductOut(amountIn: bigint, [reserveIn, reserveOut]: Reserves): bigint {
  const afterFee = amountIn * (10_000n - V2_FEE_BPS);
  return (afterFee * reserveOut) / (reserveIn * 10_000n + afterFee);
}

/** The nearest square-root price that a V3 pool accepts as a swap's limit. */
export function allowedPriceLimit(sqrtPriceX96: bigint): bigint {
  return sqrtPriceX96 < MIN_SQRT_PRICE ? MIN_SQRT_PRICE : sqrtPriceX96 > MAX_SQRT_PRICE ? MAX_SQRT_PRICE : sqrtPriceX96;
}
