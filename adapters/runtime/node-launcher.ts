// The `panda` program on Node. Starting Node's ES module loader takes longer than a whole check, so this file is built
// as one CommonJS script that holds the checker alone, and any other work is handed to the full program.
import * as check from "../cli/commands/check.ts";
import { runProgram } from "../cli/run.ts";
import { nodeHost } from "./node-host.ts";

const host = nodeHost(() => Promise.reject(new Error("a check opens no port")));
const [first = "check"] = host.args;
const isCheck = first === "check" || first.startsWith("--");

if (isCheck && !host.args.some((word) => /^(-h|--help|--batch|--policy)/.test(word))) {
  const commands = { check: { summary: "", load: async () => check } };
  void runProgram({ name: "panda", summary: "", bare: check.bare, commands }, host).then(process.exit);
} else {
  void import("./node.ts");
}
