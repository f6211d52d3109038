import { sleep } from "../host/clock.ts";

/** Work that was turned away because too much was asked for. Trying again later can help. */
export class BusyError extends Error {
  override readonly name = "BusyError";
  readonly retryAfterSeconds: number;

  constructor(message: string, retryAfterSeconds: number) {
    super(`${message}; try again in ${retryAfterSeconds} s`);
    this.retryAfterSeconds = retryAfterSeconds;
  }
}

interface QueueLimits {
  readonly running: number;
  readonly waiting: number;
  readonly perMinute: number;
  readonly maxWaitMs: number;
}

const MINUTE_MS = 60_000;
const POLL_MS = 20;
/** Longer than any research may take. */
const LEASE_MS = 60_000;

/**
 * Runs a bounded number of jobs at a time, in order of arrival, and refuses at once what it has no room for.
 * A Worker can drop a request's work without a trace, so every place lapses by itself, and each waiter keeps its own timer.
 */
export class Queue {
  readonly #limits: QueueLimits;
  /** The first `running` of these are under way. */
  #places: { lapsesAt: number }[] = [];
  #admittedAt: number[] = [];

  constructor(limits: QueueLimits) {
    this.#limits = limits;
  }

  async run<T>(job: () => Promise<T>): Promise<T> {
    const { running, maxWaitMs } = this.#limits;
    const place = this.#admit();
    try {
      for (
        let index = this.#live().indexOf(place);
        index >= running || index < 0;
        index = this.#live().indexOf(place)
      ) {
        if (index < 0) throw new BusyError(`research could not start within ${maxWaitMs / 1000} s`, 5);
        await sleep(POLL_MS);
      }
      place.lapsesAt = Date.now() + LEASE_MS;
      return await job();
    } finally {
      place.lapsesAt = 0;
    }
  }

  #admit(): { lapsesAt: number } {
    const { running, waiting, perMinute, maxWaitMs } = this.#limits;
    const now = Date.now();
    if (this.#live().length >= running + waiting) throw new BusyError("the research queue is full", 5);
    this.#admittedAt = this.#admittedAt.filter((time) => time > now - MINUTE_MS);
    if (this.#admittedAt.length >= perMinute) {
      throw new BusyError(
        `research is limited to ${perMinute} runs a minute`,
        Math.ceil(((this.#admittedAt[0] as number) + MINUTE_MS - now) / 1000),
      );
    }
    const place = { lapsesAt: now + maxWaitMs };
    this.#admittedAt.push(now);
    this.#places.push(place);
    return place;
  }

  #live(): { lapsesAt: number }[] {
    this.#places = this.#places.filter(({ lapsesAt }) => lapsesAt > Date.now());
    return this.#places;
  }
}
