import { GATE_NAMES } from "../../../core/policy/policy.ts";
import { validate } from "../../operations/gates.ts";
import { commandOf } from "../operation-command.ts";
import { validateReport } from "../reports/gates.ts";

export const command = commandOf(validate, {
  attests: true,
  report: validateReport,
  notes: [
    `The input has one key for each gate to run (${GATE_NAMES.join(", ")}), and optionally "action" and "declared". With --online, "research" can stand in for evidence, rug and slippage.`,
    "Exits 0 on PASS or FLAG, 1 on BLOCK, and 2 on wrong usage or a bad policy or key.",
    "Example:\n  panda validate --input proposal.json --key panda.key --receipt receipt.json",
  ],
});
