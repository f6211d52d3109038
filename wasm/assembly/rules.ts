// AssemblyScript. Every rule is written as "holds when", so that NaN, which fails all comparisons, fails the rule.
import {
  BUY_TAX,
  CHAIN_ID,
  CONFLICT,
  DANGEROUS,
  EVIDENCE_IDS,
  FINALIZED,
  IMPACT,
  LIQUIDITY,
  MARKET_MAX_AGE,
  MARKET_TIME,
  MAX_FUTURE,
  MAX_IMPACT,
  MAX_ORDER,
  MAX_SLIPPAGE,
  MAX_TAX,
  MAX_TOP_TEN,
  MICROS,
  MIN_LIQUIDITY,
  NOW,
  ORDER,
  PERMISSIONS_REVIEWED,
  REQUIRED_CHAIN,
  SECURITY_MAX_AGE,
  SECURITY_TIME,
  SELL_PASSED,
  SELL_TAX,
  SLIPPAGE,
  SOURCE_VERIFIED,
  TOKEN_ADDRESS,
  TOP_TEN,
} from "../layout";

/**
 * Returns a mask of the rules that fail: bit n is entry n of RULES in core/check/rules.ts.
 * `present` has a bit for each field that this packet gave a value.
 */
export function decide(present: i32): i32 {
  for (let absent = ~present & ((2 << SECURITY_TIME) - 1); absent !== 0; absent &= absent - 1) {
    store<f64>(ctz<i32>(absent) << 3, f64.NaN);
  }
  const numbers = invalidNumbers();
  return (
    unless(slot(TOKEN_ADDRESS) === 1, 0) |
    unless(slot(CHAIN_ID) === slot(REQUIRED_CHAIN), 1) |
    unless(slot(EVIDENCE_IDS) === 1, 2) |
    numbers |
    invalidFlags() |
    (clockFaults(MARKET_TIME, slot(MARKET_MAX_AGE)) << 16) |
    (clockFaults(SECURITY_TIME, slot(SECURITY_MAX_AGE)) << 18) |
    (numbers === 0 ? brokenLimits() << 20 : 0) |
    (adverseFlags() << 26)
  );
}

function slot(index: i32): f64 {
  return load<f64>(index << 3);
}

function unless(holds: bool, bit: i32): i32 {
  return i32(!holds) << bit;
}

function invalidNumbers(): i32 {
  let faults = 0;
  for (let field = LIQUIDITY; field <= TOP_TEN; field++) {
    faults |= unless(slot(field) >= 0 && slot(field) <= f64.MAX_VALUE, field);
  }
  return faults;
}

function invalidFlags(): i32 {
  let faults = 0;
  for (let field = SOURCE_VERIFIED; field <= FINALIZED; field++) faults |= unless(slot(field) >= 0, field);
  return faults;
}

/** 1 for an invalid time, 2 for one outside its window. Ages are exact up to 2^53 microseconds, some 285 years. */
function clockFaults(time: i32, maxAgeSeconds: f64): i32 {
  if (!(Math.abs(slot(time)) >= 0)) return 1;
  const age = (slot(NOW) - slot(time)) * 1e6 + (slot(NOW + MICROS) - slot(time + MICROS));
  return unless(-age <= nearest<f64>(slot(MAX_FUTURE) * 1e6) && age <= nearest<f64>(maxAgeSeconds * 1e6), 1);
}

function brokenLimits(): i32 {
  return (
    unless(slot(LIQUIDITY) >= slot(MIN_LIQUIDITY), 0) |
    unless(slot(ORDER) > 0 && slot(ORDER) <= slot(MAX_ORDER), 1) |
    unless(slot(IMPACT) <= slot(MAX_IMPACT), 2) |
    unless(slot(SLIPPAGE) <= slot(MAX_SLIPPAGE), 3) |
    unless(max<f64>(slot(BUY_TAX), slot(SELL_TAX)) <= slot(MAX_TAX), 4) |
    unless(slot(TOP_TEN) <= slot(MAX_TOP_TEN), 5)
  );
}

/** A flag of the wrong type holds here, because it is already reported as invalid. */
function adverseFlags(): i32 {
  return (
    unless(slot(SOURCE_VERIFIED) !== 0, 0) |
    unless(slot(SELL_PASSED) !== 0, 1) |
    unless(slot(PERMISSIONS_REVIEWED) !== 0, 2) |
    unless(slot(FINALIZED) !== 0, 3) |
    unless(slot(DANGEROUS) !== 1, 4) |
    unless(slot(CONFLICT) !== 1, 5)
  );
}

/** For the gates: whether a whole number of at most 2^53 is over its inclusive limit. */
export function exceeds(value: f64, limit: f64): bool {
  return !(value <= limit);
}

/**
 * 0 for PASS, 1 for FLAG, 2 for BLOCK. Severities count up from 0, and `worst` is -1 when there is no finding.
 * Modes are 0 for block, 1 for flag and 2 for audit: each step loosens the worst verdict by one.
 */
export function verdict(worst: i32, threshold: i32, mode: i32): i32 {
  const detected = worst < 0 ? 0 : worst < threshold ? 1 : 2;
  return min<i32>(detected, 2 - mode);
}
