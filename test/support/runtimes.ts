import { spawn } from "node:child_process";
import { fromRoot, ROOT } from "./paths.ts";

export const DENO = fromRoot("node_modules/deno/deno");
export const BUN = fromRoot("node_modules/.bin/bun");

/** How each runtime runs a script of ours. */
export const ENGINES = { node: [process.execPath], deno: [DENO, "run", "-A"], bun: [BUN] };

/** How each program is started. `permissions` are Deno's flags. */
const COMMANDS = {
  node: () => [process.execPath, fromRoot("dist/panda.cjs")],
  deno: (permissions) => [DENO, "run", "--no-prompt", ...permissions, fromRoot("panda.ts")],
  bun: () => [fromRoot("dist/bin/panda")],
  signer: () => [process.execPath, fromRoot("dist/panda-signer.js")],
};

/** The runtimes of the `panda` command. Give "signer" in their place to run `panda-signer`. */
export const RUNTIMES = ["node", "deno", "bun"];

/** Only what a program needs to start, so that no key or setting of the developer's reaches a test. */
export const BASE_ENV = { PATH: process.env.PATH, HOME: process.env.HOME, DENO_NO_UPDATE_CHECK: "1" };

const running = new Set();

/** Ends whatever a failed test left running. */
export function killStragglers() {
  for (const child of running) child.kill("SIGKILL");
}
process.on("exit", killStragglers);

export function commandLine(runtime, permissions = ["-A"]) {
  return COMMANDS[runtime](permissions);
}

/**
 * Starts a process. `output` grows as it writes; `exited` gives `{ code, signal, stdout, stderr }`;
 * `waitFor(pattern)` gives the first match on either stream; `stop(signal)` ends it and waits.
 */
export function startProcess([file, ...args], { env = {}, cwd = ROOT } = {}) {
  const child = spawn(file, args, { cwd, env: { ...BASE_ENV, ...env } });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      output[stream] += text;
    });
  }
  // A program may rightly stop reading.
  child.stdin.on("error", () => {});
  running.add(child);
  const exited = new Promise((resolve, reject) => {
    child.on("error", reject).on("close", (code, signal) => resolve({ code, signal, ...output }));
  }).finally(() => running.delete(child));

  const waitFor = (pattern) =>
    new Promise((resolve, reject) => {
      const look = () => {
        const match = pattern.exec(output.stdout) ?? pattern.exec(output.stderr);
        if (match === null) return;
        for (const stream of [child.stdout, child.stderr]) stream.off("data", look);
        resolve(match);
      };
      for (const stream of [child.stdout, child.stderr]) stream.on("data", look);
      look();
      exited.then(({ code }) => reject(new Error(`exited with ${code} before ${pattern}:\n${output.stderr}`)), reject);
    });
  const stop = (signal = "SIGTERM") => {
    child.kill(signal);
    return exited;
  };
  return { child, output, exited, waitFor, stop };
}

/** Options: `env`, `cwd`, and Deno's `permissions` (all by default). */
export function start(runtime, args, options = {}) {
  return startProcess([...commandLine(runtime, options.permissions), ...args], options);
}

/** Runs to the end, with `options.stdin` as its input. */
export function run(runtime, args, options = {}) {
  const { child, exited } = start(runtime, args, options);
  child.stdin.end(options.stdin);
  return exited;
}
