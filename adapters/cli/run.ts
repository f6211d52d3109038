import { ConfigError, messageOf } from "../../core/base/errors.ts";
import { quoted } from "../../core/base/printable.ts";
import { suggestion } from "../../core/base/spelling.ts";
import type { Host } from "../host/host.ts";
import { parseArguments } from "./arguments.ts";
import { EXIT, type ExitCode, type Program } from "./command.ts";
import { print, say, writeStderr } from "./output.ts";

const help = () => import("./help.ts");

/** Runs a command line. It never throws: an error becomes a line on stderr and an exit code. */
export async function runProgram(program: Program, host: Host): Promise<ExitCode> {
  const [first = ""] = host.args;
  const invocation = Object.hasOwn(program.commands, first) ? `${program.name} ${first}` : program.name;
  try {
    return await dispatch(program, host.args, host);
  } catch (error) {
    say(host, `${invocation}: ${messageOf(error)}`);
    if (!(error instanceof ConfigError)) return EXIT.unfinished;
    say(host, `See "${invocation} --help".`);
    return EXIT.usage;
  }
}

async function dispatch(program: Program, words: readonly string[], host: Host): Promise<ExitCode> {
  const [name, ...rest] = words;
  const show = (text: string) => {
    print(host, text);
    return EXIT.ok;
  };
  if (name === "help") return dispatch(program, [...rest, "--help"], host);
  if (words.includes("--version"))
    return show(`${program.name} ${(await import("../../core/base/version.ts")).VERSION}\n`);
  const wantsHelp = words.includes("--help") || words.includes("-h");
  if (name === undefined || name.startsWith("-")) {
    if (wantsHelp) return show((await help()).programHelp(program));
    if (program.bare) return program.bare.run(parseArguments(words, program.bare, host), host);
    writeStderr(host, (await help()).programHelp(program));
    return EXIT.usage;
  }
  const entry = Object.hasOwn(program.commands, name) ? program.commands[name] : undefined;
  if (entry === undefined) {
    const looksLikeFile = program.bare !== undefined && /[./]/.test(name);
    const advice = looksLikeFile
      ? "; to read a file, use --input FILE"
      : suggestion(name, Object.keys(program.commands));
    throw new ConfigError(`unknown command ${quoted(name)}${advice}`);
  }
  const { command } = await entry.load().catch(explainLoadFailure);
  if (wantsHelp) return show((await help()).commandHelp(`${program.name} ${name}`, entry.summary, command));
  return command.run(parseArguments(rest, command, host), host);
}

/** From a clone, only the checker runs with nothing installed and no permission. */
function explainLoadFailure(error: unknown): never {
  const message = messageOf(error);
  if (/Could not resolve|not found/.test(message))
    throw new ConfigError('this command needs packages: run "npm ci" first');
  throw message.includes("--allow-read")
    ? new ConfigError("this command needs permission to read files: add -R")
    : error;
}
