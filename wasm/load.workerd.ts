// A Worker may not compile bytes while it runs, so it imports the module ready-made.
export { default as compiled } from "./rules.wasm";
