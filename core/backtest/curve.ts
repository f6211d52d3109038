export interface Point {
  /** Unix time. */
  readonly seconds: number;
  readonly equity: bigint;
}

export interface Period {
  readonly fromSeconds: number;
  readonly toSeconds: number;
}

const SPANS = 500;

/** Equity over time, thinned for a plot. Each short span keeps its low, high and last, so no peak or trough is lost. */
export class Curve {
  readonly #period: Period;
  readonly #points: Point[];
  #span: { index: number; low: Point; high: Point; last: Point } | undefined;

  constructor(period: Period, capital: bigint) {
    this.#period = period;
    this.#points = [{ seconds: period.fromSeconds, equity: capital }];
  }

  add(point: Point): void {
    const { fromSeconds, toSeconds } = this.#period;
    const index = Math.floor(((point.seconds - fromSeconds) * SPANS) / (toSeconds - fromSeconds));
    if (this.#span?.index !== index) {
      this.#closeSpan();
      this.#span = { index, low: point, high: point, last: point };
    }
    if (point.equity < this.#span.low.equity) this.#span.low = point;
    if (point.equity > this.#span.high.equity) this.#span.high = point;
    this.#span.last = point;
  }

  finish(): Point[] {
    this.#closeSpan();
    return this.#points;
  }

  #closeSpan(): void {
    if (this.#span === undefined) return;
    const { low, high, last } = this.#span;
    this.#points.push(...new Set([low, high, last].sort((a, b) => a.seconds - b.seconds)));
    this.#span = undefined;
  }
}
