import { COLUMNS } from "../../../core/backtest/columns.ts";
import { builtInPacket } from "../../../core/check/built-in.ts";

const START = Date.parse("2026-03-01T00:00:00Z") / 1000;

export const timeAt = (seconds) => new Date((START + seconds) * 1000).toISOString().replace(".000", "");
export const address = (number) => `0x${number.toString(16).padStart(40, "0")}`;

/** A row that passes the default policy. Times are in seconds from a fixed start. */
export function row(token, decided, resolved, changes = {}) {
  return {
    ...builtInPacket({ seconds: START + decided, micros: 0 }),
    token_address: address(token),
    evidence_ids: ["scan:1", "scan:2"],
    decision_time: timeAt(decided),
    resolution_time: timeAt(resolved),
    entry_price: "1",
    exit_price: "1",
    ...changes,
  };
}

export const toJsonLines = (rows) => rows.map((each) => `${JSON.stringify(each)}\n`).join("");

/** CSV as a spreadsheet saves it. Options: `separator`, `mark`, `flags` ([false, true]), `newline` and `header`. */
export function toCsv(
  rows,
  { separator = ",", mark = ".", flags = ["FALSE", "TRUE"], newline = "\n", header = COLUMNS } = {},
) {
  const cell = (value, column) => {
    if (typeof value === "boolean") return flags[Number(value)];
    if (typeof value === "number" || (column.endsWith("_price") && /^\d+\.\d+$/.test(value)))
      return String(value).replace(".", mark);
    return Array.isArray(value) ? value.join("|") : (value ?? "");
  };
  const quote = (text) => (text.includes(separator) || /["\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  const records = rows.map((each) => COLUMNS.map((column) => cell(each[column], column)));
  return [...(header ? [header] : []), ...records].map((cells) => cells.map(quote).join(separator) + newline).join("");
}

/** Made-up rows, the same on every run. Warning signs make a collapse likelier here only because this says so. */
export function* syntheticRows(count, gapSeconds = 6 * 3600) {
  let state = 20260301;
  const random = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
  const between = (low, high) => Math.floor(low + random() * (high - low));
  const rarely = (chance) => random() < chance;
  for (let index = 0; index < count; index++) {
    const decided = index * gapSeconds + between(0, gapSeconds);
    const [isThin, isHeld, isTaxed, isOwned, isTrap] = [0.16, 0.14, 0.07, 0.08, 0.04].map(rarely);
    const collapses = rarely(0.01 + (isThin ? 0.22 : 0) + (isOwned ? 0.45 : 0));
    const move = isTrap ? 0 : collapses ? between(2, 30) : between(80, isHeld ? 150 : 132);
    const entry = between(1000, 900_000);
    yield row(index + 1, decided, decided + between(3600, 48 * 3600), {
      evidence_ids: [`synthetic:${index + 1}`],
      market_observed_at: timeAt(decided - (rarely(0.05) ? between(61, 600) : between(0, 45))),
      security_observed_at: timeAt(decided - between(0, 280)),
      liquidity_usd: isThin ? between(8000, 99_000) : between(100_000, 2_500_000),
      order_usd: 25 * between(1, 5),
      price_impact_bps: isThin ? between(40, 220) : between(2, 60),
      buy_tax_bps: isTaxed ? 800 : 0,
      sell_tax_bps: isTaxed ? 1200 : rarely(0.2) ? 100 : 0,
      classified_top10_pct: (isHeld ? between(401, 750) : between(120, 400)) / 10,
      source_verified: rarely(0.03) ? null : true,
      sell_simulation_passed: !isTrap,
      dangerous_permissions: isOwned,
      entry_price: String(entry / 1e6),
      exit_price: String((entry * move) / 1e8),
    });
  }
}
