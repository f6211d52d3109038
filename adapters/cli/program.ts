import type { Program } from "./command.ts";
import * as check from "./commands/check.ts";

export const program: Program = {
  name: "panda",
  summary:
    "Panda checks what a trading agent proposes on BNB Smart Chain, by rules and arithmetic alone. It never authorizes a trade.",
  bare: check.bare,
  commands: {
    check: { summary: "Check an evidence packet: RESEARCH or ABSTAIN", load: async () => check },
  },
};
