import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export const fromRoot = (...parts) => join(ROOT, ...parts);

const folders = [];
process.on("exit", () => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
});

/** An empty folder that is removed when the test run, or else this process, ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(process.env.PANDA_TEST_SCRATCH ?? tmpdir(), "panda-"));
  folders.push(folder);
  return folder;
}

/** Writes a file in a scratch folder of its own, and gives its path. */
export function scratchFile(name, contents) {
  const path = join(scratchFolder(), name);
  writeFileSync(path, contents);
  return path;
}
