import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];
const candidates = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => NAMES.map((name) => join(folder, name)));

/** The browser to test with: $CHROMIUM, or one on the PATH. Use `describe.skipIf(!CHROMIUM)`. */
export const CHROMIUM = process.env.CHROMIUM ?? candidates.find((path) => existsSync(path));

export function launchBrowser() {
  // No name resolves, so nothing but loopback can be reached.
  const args = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
  return chromium.launch({ executablePath: CHROMIUM, args });
}
