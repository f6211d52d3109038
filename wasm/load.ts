import { RULES_WASM } from "./rules.gen.ts";

export const compiled = new WebAssembly.Module(RULES_WASM);
