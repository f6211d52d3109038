// The equity plot. Lines are SVG that stretches, and labels are HTML placed over it, so text is legible at any width.

import type { Backtest } from "../../core/backtest/backtest.ts";
import type { Point } from "../../core/backtest/curve.ts";
import { divideIntegers } from "../../core/base/decimal.ts";
import { formatInstant, SECONDS_A_DAY } from "../../core/base/instant.ts";
import { grouped } from "../../core/base/words.ts";
import { dollars, extremes, headline, millionths } from "./figures.ts";
import { html, type Markup } from "./markup.ts";

const CENT = 10_000n;
const DOLLAR = 1_000_000n;
const TIME_LABELS = [0, 0.25, 0.5, 0.75, 1];

export function equityPlot({ result, curves }: Backtest): Markup {
  const [from, to] = [result.period.from, result.period.to].map((time) => Date.parse(time) / 1000) as [number, number];
  const ticks = ticksFor([...curves.strategy, ...curves.baseline].map(({ equity }) => equity));
  const [bottom, top] = [ticks[0], ticks.at(-1)] as [bigint, bigint];
  // Both are percentages. Amounts stay bigint until they are one, because they may be too large for a double.
  const x = (seconds: number) => Math.min(100, ((seconds - from) * 100) / (to - from || 1)).toFixed(2);
  const y = (equity: bigint) => Number(((top - equity) * 10_000n) / (top - bottom)) / 100;
  const steps = (curve: readonly Point[]) =>
    `${curve.map(({ seconds, equity }, index) => (index === 0 ? `M0 ${y(equity)}` : `H${x(seconds)}V${y(equity)}`)).join("")}H100`;
  const isWhole = ticks.every((tick) => tick % DOLLAR === 0n);

  return html`<div class="plot">
<div class="amounts">${ticks.toReversed().map((tick) => html`<span>${isWhole ? `$${grouped(tick / DOLLAR)}` : dollars(tick)}</span>`)}</div>
<svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label="Equity over time. ${headline(result)}">
<path class="grid" d="${ticks.map((tick) => `M0 ${y(tick)}H100`)}"/>
<path class="capital" d="M0 ${y(millionths(result.capital_usd))}H100"/>
<path class="baseline" d="${steps(curves.baseline)}"/>
<path class="strategy" d="${steps(curves.strategy)}"/>
</svg>
<div class="times">${TIME_LABELS.map((share) => html`<span>${timeLabel(from + (to - from) * share, to - from)}</span>`)}</div>
</div>`;
}

/** Up to seven round amounts that span all of `amounts`. */
function ticksFor(amounts: readonly bigint[]): bigint[] {
  const [low, high] = extremes(amounts);
  const [, least] = extremes([(high - low) / 5n, CENT]);
  const magnitude = 10n ** BigInt(String(least).length - 1);
  const step = magnitude * ([1n, 2n, 5n].find((factor) => factor * magnitude >= least) ?? 10n);
  const first = low / step;
  const count = Math.max(2, Number(divideIntegers(high, step, "up") - first) + 1);
  return Array.from({ length: count }, (_, index) => (first + BigInt(index)) * step);
}

function timeLabel(seconds: number, spanSeconds: number): string {
  const time = formatInstant({ seconds: Math.floor(seconds), micros: 0 });
  if (spanSeconds >= 5 * SECONDS_A_DAY) return time.slice(0, 10);
  return spanSeconds >= 3600 ? time.slice(5, 16).replace("T", " ") : time.slice(11, 19);
}
