import { compiled } from "#wasm";
import { SLOT_COUNT } from "./layout.ts";

interface Exports {
  memory: WebAssembly.Memory;
  decide(present: number): number;
  exceeds(value: number, limit: number): 0 | 1;
  verdict(worst: number, threshold: number, mode: number): number;
}

const instance = new WebAssembly.Instance(compiled).exports as unknown as Exports;

export const { decide, exceeds, verdict } = instance;
/** The module's inputs; see layout.ts. Its memory cannot grow, so this view stays valid. */
export const slots = new Float64Array(instance.memory.buffer, 0, SLOT_COUNT);
