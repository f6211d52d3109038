export const NOW = "2026-10-16T17:00:00Z";

const FAULTS = [
  { liquidity_usd: 41_250.75 },
  { order_usd: 250 },
  { sell_tax_bps: 9900, sell_simulation_passed: false },
  { classified_top10_pct: 71.42 },
  { dangerous_permissions: true },
  { source_verified: null, permissions_reviewed: null },
  { price_impact_bps: 312.5, liquidity_usd: 9000 },
  { market_observed_at: "2026-10-16T16:40:00Z" },
  { provider_conflict: true, buy_tax_bps: "300" },
];

/** One-line packets, the same on every run, of which half pass. Values, key order, ids and time formats vary. */
export function variedPackets(count) {
  let state = 56;
  const random = (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
  const hex = (length) => Array.from({ length }, () => "0123456789abcdefABCDEF"[random(22)]).join("");
  const time = (maxAge) => {
    const stamp = new Date(Date.parse(NOW) - 1000 - random(maxAge * 1000 - 2000)).toISOString();
    return [stamp, `${stamp.slice(0, 19)}Z`, `${stamp.slice(0, 23)}${100 + random(900)}+00:00`][random(3)];
  };
  const passing = Array.from({ length: count }, (_, index) => [random(1e9), index % 2 === 0]).sort(([a], [b]) => a - b);
  return passing.map(([, passes]) => {
    const entries = Object.entries({
      chain_id: 56,
      token_address: `0x${hex(40)}`,
      evidence_ids: ["goplus", "node", "sourcify"].slice(random(3)).map((source) => `${source}:${hex(8)}`),
      market_observed_at: time(60),
      security_observed_at: time(300),
      liquidity_usd: (10_000_000 + random(900_000_000)) / 100,
      order_usd: 1 + random(100),
      price_impact_bps: random(10_000) / 100,
      slippage_bps: random(101),
      buy_tax_bps: random(6) * 100,
      sell_tax_bps: random(6) * 100,
      classified_top10_pct: random(4000) / 100,
      source_verified: true,
      sell_simulation_passed: true,
      permissions_reviewed: true,
      dangerous_permissions: false,
      provider_conflict: false,
      finalized: true,
      ...(random(4) === 0 && { metadata: { symbol: hex(4), rank: random(1000) } }),
      ...(!passes && FAULTS[random(FAULTS.length)]),
    });
    const turn = random(4) * 4;
    return JSON.stringify(Object.fromEntries([...entries.slice(turn), ...entries.slice(0, turn)]));
  });
}
