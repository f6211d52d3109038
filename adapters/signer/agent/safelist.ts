import type { Address } from "../../../core/base/address.ts";
import { ConfigError, messageOf } from "../../../core/base/errors.ts";
import { MAX_INPUT_BYTES, tooLarge } from "../../../core/base/json/input.ts";
import { isLoopback, parseHttpUrl } from "../../../core/base/url.ts";
import { parseSafelist } from "../../../core/settle/safelist.ts";
import { readConfig } from "../../cli/input.ts";
import type { Host } from "../../host/host.ts";
import { readAtMost } from "../../host/stream.ts";
import { failureOf } from "../chain/node.ts";
import type { Events } from "./events.ts";

export const PANCAKESWAP_LIST = "https://tokens.pancakeswap.finance/pancakeswap-extended.json";

const REFRESH_MS = 10 * 60_000;
const MAX_AGE_MS = 24 * 60 * 60_000;
const FETCH_TIMEOUT_MS = 20_000;

/** The tokens that may be served. It is read again every ten minutes, and counts as empty after a day of failures. */
export class Safelist {
  readonly #load: () => Promise<Set<Address>>;
  #tokens: ReadonlySet<Address>;
  #loadedAt = Date.now();
  #triedAt = Date.now();

  /** `source` is a URL or a file. Throws a ConfigError if it gives no list. */
  static async open(host: Host, source: string): Promise<Safelist> {
    const load = /^\w+:\/\//.test(source)
      ? () => download(parseHttpUrl(source, "--safelist"))
      : async () => readConfig(host, "--safelist", source, parseSafelist);
    return new Safelist(load, await load());
  }

  private constructor(load: () => Promise<Set<Address>>, tokens: ReadonlySet<Address>) {
    this.#load = load;
    this.#tokens = tokens;
  }

  get tokens(): ReadonlySet<Address> {
    return this.#tokens;
  }

  async refresh(events: Pick<Events, "log" | "alert">): Promise<void> {
    if (Date.now() - this.#triedAt < REFRESH_MS) return;
    this.#triedAt = Date.now();
    try {
      this.#tokens = await this.#load();
      this.#loadedAt = Date.now();
    } catch (error) {
      events.log("error", { message: messageOf(error) });
      if (Date.now() - this.#loadedAt < MAX_AGE_MS || this.#tokens.size === 0) return;
      this.#tokens = new Set();
      await events.alert("safelist_expired", "The safelist has been unreadable for a day. No job will be served.");
    }
  }
}

async function download(url: URL): Promise<Set<Address>> {
  if (!isProtected(url)) throw new ConfigError("--safelist must use https://, unless it is on this machine");
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(FETCH_TIMEOUT_MS) });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    if (!isProtected(new URL(response.url))) throw new Error("it redirects to plain HTTP");
    const list = await readAtMost(response.body, MAX_INPUT_BYTES);
    if (list === null) throw tooLarge();
    return parseSafelist(list);
  } catch (cause) {
    throw new ConfigError(`--safelist at ${url.host}: ${failureOf(cause)}`, { cause });
  }
}

/** Whoever can change the list on its way chooses which tokens are served. */
function isProtected({ protocol, hostname }: URL): boolean {
  return protocol === "https:" || isLoopback(hostname);
}
