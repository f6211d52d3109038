// The options of every command that can research a token.
import type { Tool } from "../../core/research/names.ts";
import type { Host } from "../host/host.ts";
import type { Progress } from "../research/gather.ts";
import { settingsFrom, VARIABLES } from "../research/settings.ts";
import type { Arguments } from "./arguments.ts";
import type { Option } from "./command.ts";
import { say } from "./output.ts";
import { startProgress } from "./progress.ts";

export const SOURCE_OPTIONS: Readonly<Record<string, Option>> = {
  rpc: { value: "URL", env: VARIABLES.rpc, help: "a BNB Smart Chain node; the default is the public one" },
  "goplus-url": { value: "URL", env: VARIABLES.goplusUrl, help: 'another base URL for GoPlus, or "off"' },
  "sourcify-url": { value: "URL", env: VARIABLES.sourcifyUrl, help: 'another base URL for Sourcify, or "off"' },
  "etherscan-url": {
    value: "URL",
    env: VARIABLES.etherscanUrl,
    help: `another base URL for Etherscan, which is asked only if ${VARIABLES.etherscanKey} is set`,
  },
  "honeypot-is": { help: `also ask honeypot.is, whose terms restrict reuse (variable ${VARIABLES.honeypotIs}=1)` },
  "honeypot-is-url": { value: "URL", env: VARIABLES.honeypotIsUrl, help: "another base URL for honeypot.is" },
  timeout: { value: "SECONDS", env: VARIABLES.timeoutSeconds, help: "the limit for one token's research; default 20" },
};

/** For `new Sources(…)`. This file imports none of research itself, so that an offline command does not load it. */
export function sourceSettings(args: Arguments, host: Host) {
  const settings = settingsFrom((variable) => {
    if (variable === VARIABLES.honeypotIs && args.has("honeypot-is")) return "1";
    const option = Object.keys(SOURCE_OPTIONS).find((name) => SOURCE_OPTIONS[name]?.env === variable);
    return option === undefined ? host.env(variable) : args.get(option);
  });
  if (settings.honeypotIs)
    say(host, "note: honeypot.is's terms restrict reuse of its data; read them before you pass it on.");
  return settings;
}

const SHORT_NAMES: Readonly<Record<Tool, string>> = {
  get_token_identity: "identity",
  get_market_snapshot: "market",
  get_liquidity_quote: "quote",
  get_sell_simulation: "sell",
  get_contract_permissions: "permissions",
  get_holder_distribution: "holders",
  get_source_provenance: "source",
};

/** Runs `work`, and shows on a terminal which tools it still waits for. */
export async function withToolProgress<T>(host: Host, work: (onProgress: (progress: Progress) => void) => Promise<T>) {
  const line = startProgress(host, 0);
  const started = Date.now();
  let latest: Progress | undefined;
  const draw = () => {
    if (latest === undefined || latest.running.length === 0) return;
    const { done, running } = latest;
    const seconds = ((Date.now() - started) / 1000).toFixed(1);
    const names = running.map((tool) => SHORT_NAMES[tool]);
    line.update(() => `${done.length}/${done.length + running.length} tools, ${seconds} s: ${names.join(" ")}`);
  };
  const timer = setInterval(draw, 110);
  try {
    return await work((progress) => {
      latest = progress;
      draw();
    });
  } finally {
    clearInterval(timer);
    line.clear();
  }
}
