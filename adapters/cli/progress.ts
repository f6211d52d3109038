import { printable } from "../../core/base/printable.ts";
import type { Host } from "../host/host.ts";
import { writeStderr } from "./output.ts";

interface ProgressLine {
  /** Replaces the line. `describe` is called only when the line is drawn, at most ten times a second. */
  update(describe: () => string): void;
  clear(): void;
}

const CLEAR_LINE = "\r\u001b[K";
const REDRAW_MS = 100;

/** One line on stderr that rewrites itself. It shows only on a terminal, and only once `delayMs` have passed. */
export function startProgress(host: Host, delayMs = REDRAW_MS): ProgressLine {
  let nextDrawAt = host.isTerminal("stderr") ? Date.now() + delayMs : Number.POSITIVE_INFINITY;
  let drawn = false;
  return {
    update(describe) {
      if (Date.now() < nextDrawAt) return;
      nextDrawAt = Date.now() + REDRAW_MS;
      drawn = true;
      writeStderr(host, CLEAR_LINE + printable(describe(), 76));
    },
    clear() {
      if (drawn) writeStderr(host, CLEAR_LINE);
      drawn = false;
    },
  };
}
