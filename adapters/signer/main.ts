import { runProgram } from "../cli/run.ts";
import { nodeHost } from "../runtime/node-host.ts";
import { program } from "./program.ts";

const neverListens = () => Promise.reject(new Error("panda-signer runs no server"));

process.exitCode = await runProgram(program, nodeHost(neverListens));
