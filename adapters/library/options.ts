import { type Instant, type Time, toInstant } from "../../core/base/instant.ts";
import { hostTime } from "../runtime/clock.ts";

let lastTime: string | number | undefined;
let lastInstant: Instant;

/** The caller's clock, or else the host's. Callers tend to repeat one clock, and reading it costs as much as a check. */
export function instantFor(now: Time | undefined): Instant {
  if (now === undefined) return hostTime();
  const time = now instanceof Date ? now.getTime() : now;
  if (time !== lastTime) {
    lastInstant = toInstant(time);
    lastTime = time;
  }
  return lastInstant;
}
