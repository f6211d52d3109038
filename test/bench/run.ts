// `npm run bench` runs every benchmark, one after another; `npm run bench -- checker gates` runs those named.
import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { fromRoot, ROOT } from "../support/paths.ts";

const known = readdirSync(fromRoot("test/bench")).flatMap((file) => /^(.+)\.bench\.ts$/.exec(file)?.[1] ?? []);
const asked = process.argv.slice(2);
const unknown = asked.find((name) => !known.includes(name));
if (unknown !== undefined) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${known.join(", ")}.`);
  process.exit(2);
}

for (const script of ["build", "binary"]) execFileSync("npm", ["run", "--silent", script], { cwd: ROOT });
console.log(`${cpus().length} cores of ${cpus()[0]?.model.trim()}, Node ${process.version}`);
const order = [...known].sort((a, b) => Number(b === "checker") - Number(a === "checker"));
for (const name of asked.length > 0 ? asked : order) {
  console.log(`\n## ${name}\n`);
  const { status } = spawnSync(process.execPath, ["--import", "tsx", `test/bench/${name}.bench.ts`], {
    cwd: ROOT,
    stdio: "inherit",
  });
  if (status !== 0) process.exitCode = 1;
}
