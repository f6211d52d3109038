import { program } from "./adapters/cli/program.ts";
import { runProgram } from "./adapters/cli/run.ts";
import { denoHost } from "./adapters/runtime/deno.ts";
import type { DenoApi } from "./adapters/runtime/deno-api.ts";

declare const Deno: DenoApi;

Deno.exit(await runProgram(program, denoHost(Deno)));
