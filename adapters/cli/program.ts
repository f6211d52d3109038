import type { Program } from "./command.ts";
import * as check from "./commands/check.ts";

export const program: Program = {
  name: "panda",
  summary:
    "Panda checks what a trading agent proposes on BNB Smart Chain, by rules and arithmetic alone. It never authorizes a trade.",
  bare: check.bare,
  commands: {
    check: { summary: "Check an evidence packet: RESEARCH or ABSTAIN", load: async () => check },
    // Before it starts, Deno reads every file that a plain import names. `as string` hides the larger commands from
    // it, but not from a bundler; they then need -R.
    research: {
      summary: "Research a token from its address, and check the packet",
      load: () => import("./commands/research.ts" as string),
    },
  },
};
