import { program } from "./adapters/cli/program.ts";
import { runProgram } from "./adapters/cli/run.ts";
import { type DenoApi, denoHost } from "./adapters/runtime/deno.ts";

declare const Deno: DenoApi;

Deno.exit(await runProgram(program, denoHost(Deno)));
