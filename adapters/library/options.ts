import { type Instant, type Time, toInstant } from "../../core/base/instant.ts";
import { defaultPolicy, type Policy, type PolicyFile, parsePolicy } from "../../core/policy/policy.ts";
import { hostTime } from "../host/clock.ts";

export interface Options {
  /** A fixed clock. The default is the host's. */
  now?: Time;
  /** Your own limits, as an object or as a policy file's contents. One from `parsePolicy` is not read again. */
  policy?: PolicyFile | string | Uint8Array;
}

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

export function policyFor(policy: Options["policy"]): Policy {
  return policy === undefined ? defaultPolicy() : parsePolicy(policy);
}
