// A slow, plain checker that shares no code with the real one. It reads text, and leaves encodings and limits aside.

export const NUMBERS = [
  "liquidity_usd",
  "order_usd",
  "price_impact_bps",
  "slippage_bps",
  "buy_tax_bps",
  "sell_tax_bps",
  "classified_top10_pct",
];
export const FLAGS = [
  "source_verified",
  "sell_simulation_passed",
  "permissions_reviewed",
  "dangerous_permissions",
  "provider_conflict",
  "finalized",
];
export const CLOCKS = { market_observed_at: 60n, security_observed_at: 300n };
export const KEYS = ["token_address", "chain_id", "evidence_ids", ...NUMBERS, ...FLAGS, ...Object.keys(CLOCKS)];

const SPACES = [9, 10, 11, 12, 13, 28, 29, 30, 31, 32, 0x85, 0xa0, 0x1680, 0x2028, 0x2029, 0x202f, 0x205f, 0x3000];
const isBlank = (text) =>
  [...text].map((c) => c.codePointAt(0)).every((c) => SPACES.includes(c) || (c >= 0x2000 && c <= 0x200a));

/** `members` maps each key to its value as written. */
export function modelCheck(members, now) {
  const value = (key) =>
    /^(NaN|-?Infinity)$/.test(members[key]) ? Number(members[key]) : JSON.parse(members[key] ?? "null");
  const p = Object.fromEntries(KEYS.map((key) => [key, value(key)]));
  const reasons = [];
  const rule = (holds, reason) => holds || reasons.push(reason);
  const isNumber = (key) => Number.isFinite(p[key]) && p[key] >= 0;
  const ids = p.evidence_ids;
  const hasIds = Array.isArray(ids) && ids.length > 0 && ids.every((id) => typeof id === "string" && !isBlank(id));

  rule(typeof p.token_address === "string" && /^0x[0-9a-fA-F]{40}$/.test(p.token_address), "Invalid token address");
  rule(members.chain_id === "56", "Unsupported chain");
  rule(hasIds, "Missing valid evidence IDs");
  for (const key of NUMBERS) rule(isNumber(key), `Missing or invalid ${key}`);
  for (const key of FLAGS) rule(typeof p[key] === "boolean", `Missing or invalid ${key}`);
  for (const [key, limit] of Object.entries(CLOCKS)) {
    const time = modelMicros(p[key]);
    rule(time !== null, `Missing or invalid ${key}`);
    if (time !== null)
      rule(time <= modelMicros(now) && modelMicros(now) - time <= limit * 1_000_000n, `Stale or future ${key}`);
  }
  if (NUMBERS.every(isNumber)) {
    rule(p.liquidity_usd >= 100000, "Liquidity below floor");
    rule(p.order_usd > 0 && p.order_usd <= 100, "Order outside allowed range");
    rule(p.price_impact_bps <= 100, "Excessive price impact");
    rule(p.slippage_bps <= 100, "Excessive slippage");
    rule(p.buy_tax_bps <= 500 && p.sell_tax_bps <= 500, "Excessive token tax");
    rule(p.classified_top10_pct <= 40, "Holder concentration above ceiling");
  }
  for (const key of ["source_verified", "sell_simulation_passed", "permissions_reviewed", "finalized"]) {
    rule(p[key] !== false, `Required check failed: ${key}`);
  }
  for (const key of ["dangerous_permissions", "provider_conflict"]) rule(p[key] !== true, `Risk veto: ${key}`);

  const written = members.chain_id ?? "null";
  const chain =
    typeof p.chain_id === "string" ? p.chain_id : ({ null: "None", true: "True", false: "False" }[written] ?? written);
  const share = KEYS.filter((key) => p[key] !== null).length / 18;
  return {
    token_key: typeof p.token_address === "string" && p.token_address !== "" ? `${chain}:${p.token_address}` : null,
    evidence_ids: hasIds ? ids : [],
    blocked_reasons: reasons,
    coverage: share.toFixed(3).replace(/0{1,2}$/, ""),
  };
}

/** Microseconds since 1970, by way of Date, or null. */
export function modelMicros(text) {
  const parts =
    typeof text === "string" && /^([\dW-]+)[Tt ]([\d:]+)(?:[.,](\d+))? ?(?:[Zz]|([+-])([\d:]+))$/.exec(text);
  if (!parts) return null;
  const [, date, time, fraction, sign, zone = "00"] = parts;
  const [day, clock, offset] = [dayMillis(date), clockMillis(time), clockMillis(zone)];
  if ([day, clock, offset].includes(null) || (fraction !== undefined && time.replaceAll(":", "").length !== 6))
    return null;
  return (
    BigInt(day + clock + (sign === "-" ? offset : -offset)) * 1000n + BigInt(`${fraction ?? ""}000000`.slice(0, 6))
  );
}

function clockMillis(text) {
  if (!/^(\d\d(:\d\d){0,2}|(\d\d){1,3})$/.test(text)) return null;
  const [hours, minutes = 0, seconds = 0] = text.match(/\d\d/g).map(Number);
  return hours < 24 && minutes < 60 && seconds < 60 ? ((hours * 60 + minutes) * 60 + seconds) * 1000 : null;
}

function dayMillis(text) {
  const [DAY, year, digits] = [86_400_000, text.slice(0, 4), text.replace(/\D/g, "").slice(4)];
  if (year === "0000") return null;
  if (/^(\d{4}-\d\d-\d\d|\d{8})$/.test(text)) {
    const iso = `${year}-${digits.slice(0, 2)}-${digits.slice(2)}`;
    return new Date(iso).toJSON()?.startsWith(iso) ? Date.parse(iso) : null;
  }
  if (!/^\d{4}(-W\d\d(-[1-7])?|W\d\d[1-7]?)$/.test(text)) return null;
  // A week belongs to the year of its Thursday.
  let thursday = Date.parse(`${year}-01-01`);
  while (new Date(thursday).getUTCDay() !== 4) thursday += DAY;
  thursday += (Number(digits.slice(0, 2)) - 1) * 7 * DAY;
  const day = thursday + (Number(digits[2] ?? 1) - 4) * DAY;
  return new Date(thursday).getUTCFullYear() === Number(year) && new Date(day).getUTCFullYear() < 10000 ? day : null;
}

/** What Python's `json.dumps` prints for a case's answer. */
export function modelPrint({ token_key, evidence_ids, blocked_reasons, coverage }, indent = 2) {
  const passed = blocked_reasons.length === 0;
  const result = {
    token_key,
    evidence_ids,
    policy_version: "prototype-v1",
    decision: passed ? "RESEARCH" : "ABSTAIN",
    blocked_reasons,
    field_presence_coverage: 123456789,
    summary: passed
      ? "Prototype checks passed; continue research. No execution is authorized."
      : "Missing, invalid or vetoed evidence blocks further action.",
    uncertainties: [
      "Offline input is not independently verified.",
      "Portfolio limits and live quote/intent validation are outside this prototype.",
    ],
    invalidation: ["Evidence expires or changes", "Liquidity or permissions change"],
    execution_authorized: false,
  };
  return `${JSON.stringify(result, null, indent)}\n`
    .replace(/123456789(?=,\s*"summary")/, coverage)
    .replace(/[^\n -~]/g, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
