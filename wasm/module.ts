import { compiled } from "#wasm";
import { SLOT_COUNT } from "./layout.ts";

interface Exports {
  memory: WebAssembly.Memory;
  decide(present: number): number;
}

const instance = new WebAssembly.Instance(compiled).exports as unknown as Exports;

export const { decide } = instance;
/** The module's inputs; see layout.ts. Its memory cannot grow, so this view stays valid. */
export const slots = new Float64Array(instance.memory.buffer, 0, SLOT_COUNT);
