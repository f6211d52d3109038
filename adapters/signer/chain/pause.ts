import { setTimeout } from "node:timers/promises";

/** Waits, and ends early without an error when the signal fires. */
export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  await setTimeout(ms, undefined, { signal }).catch(() => {});
}
