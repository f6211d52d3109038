// How the demo shows things: headings, narration, and real commands with their real output.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "../support/paths.ts";
import { run } from "../support/runtimes.ts";

const paint = (code, text) =>
  process.stdout.isTTY && !process.env.NO_COLOR ? `\u001b[${code}m${text}\u001b[0m` : text;
const VERDICT_COLOURS = { RESEARCH: 32, PASS: 32, VALID: 32, FLAG: 33, ABSTAIN: 31, BLOCK: 31 };

export const folder = scratchFolder();
let scenes = 0;

export function scene(title, ...narration) {
  console.log(`\n${paint(1, `${++scenes}. ${title}`)}\n`);
  for (const line of narration) console.log(line);
}

export function save(name, value) {
  writeFileSync(join(folder, name), JSON.stringify(value, null, 2));
}

/** Ends the demo if the story did not go as told. */
export function insist(holds, what) {
  if (!holds) throw new Error(`The demo expected ${what}.`);
}

/** Runs a command line of `panda` or `panda-signer` and gives its stdout. A `quiet` one is not shown. */
export async function perform(line, { env = {}, exitCode = 0, quiet = false } = {}) {
  const [program, ...args] = line.split(" ");
  const { code, stdout, stderr } = await run(program === "panda" ? "node" : "signer", args, { cwd: folder, env });
  if (!quiet) {
    const coloured = stdout.replace(new RegExp(`^(${Object.keys(VERDICT_COLOURS).join("|")})\\b`), (word) =>
      paint(VERDICT_COLOURS[word], word),
    );
    console.log(`\n${paint(36, `$ ${line}`)}\n${coloured.trimEnd().replace(/^(?=.)/gm, "  ")}`);
  }
  insist(code === exitCode, `"${line}" to exit with ${exitCode}, not ${code}:\n${stdout}${stderr}`);
  return stdout;
}
