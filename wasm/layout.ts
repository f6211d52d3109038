// Where values sit in the module's memory, counted in doubles. TypeScript and AssemblyScript both compile this file.

// The 18 fields. A slot holds a number, 1 or 0 for a flag, or whole Unix seconds; NaN if the type is wrong.
export const TOKEN_ADDRESS = 0;
export const CHAIN_ID = 1;
export const EVIDENCE_IDS = 2;
export const LIQUIDITY = 3;
export const ORDER = 4;
export const IMPACT = 5;
export const SLIPPAGE = 6;
export const BUY_TAX = 7;
export const SELL_TAX = 8;
export const TOP_TEN = 9;
export const SOURCE_VERIFIED = 10;
export const SELL_PASSED = 11;
export const PERMISSIONS_REVIEWED = 12;
export const DANGEROUS = 13;
export const CONFLICT = 14;
export const FINALIZED = 15;
export const MARKET_TIME = 16;
export const SECURITY_TIME = 17;

export const NOW = 18;
/** Add this to a time's slot for the slot of its microseconds. */
export const MICROS = 3;

export const REQUIRED_CHAIN = 22;
export const MARKET_MAX_AGE = 23;
export const SECURITY_MAX_AGE = 24;
export const MAX_FUTURE = 25;
export const MIN_LIQUIDITY = 26;
export const MAX_ORDER = 27;
export const MAX_IMPACT = 28;
export const MAX_SLIPPAGE = 29;
export const MAX_TAX = 30;
export const MAX_TOP_TEN = 31;
export const SLOT_COUNT = 32;
