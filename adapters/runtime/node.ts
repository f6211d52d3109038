import { program } from "../cli/program.ts";
import { runProgram } from "../cli/run.ts";
import { nodeHost } from "./node-host.ts";

const host = nodeHost(async (handler, address) => (await import("./node-listen.ts")).listen(handler, address));

void runProgram(program, host).then(process.exit);
