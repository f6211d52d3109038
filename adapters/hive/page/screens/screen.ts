import type { Child } from "../../../web/kit/dom.ts";
import type { Overview } from "../parts.ts";

export interface Visit {
  readonly overview: Overview;
  /** What follows the screen's name in the address: a thread's id, or a status. */
  readonly argument: string | undefined;
  /** Draws the screen afresh, and puts the focus on the element with this id. */
  redraw(focusId?: string): Promise<void>;
}

export type Screen = (visit: Visit) => Promise<Child[]>;
