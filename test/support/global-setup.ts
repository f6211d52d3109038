import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CHROMIUM } from "./browser.ts";
import { ROOT } from "./paths.ts";

/** Tests run what users run, so dist/ is built from the present source first. */
export default function setup() {
  for (const script of ["build", "binary"])
    execFileSync("npm", ["run", "--silent", script], { cwd: ROOT, encoding: "utf8" });
  if (!CHROMIUM) console.warn("Skipped the browser tests: no Chromium is on the PATH, and CHROMIUM is not set.");
  const scratch = mkdtempSync(join(tmpdir(), "panda-test-"));
  process.env.PANDA_TEST_SCRATCH = scratch;
  return () => rmSync(scratch, { recursive: true, force: true });
}
