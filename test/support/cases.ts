import { readdirSync, readFileSync } from "node:fs";
import { fromRoot } from "./paths.ts";

export const NOW = "2026-10-16T17:00:00Z";

export const exampleText = (name) => readFileSync(fromRoot("fixtures/examples", name), "utf8");

/** A packet that passes at NOW. */
export const PACKET = Object.freeze(JSON.parse(exampleText("packet.json")));

/** Every line of every JSON Lines file in a folder of fixtures, with its input as `bytes`. */
export function casesIn(folder) {
  const files = readdirSync(fromRoot("fixtures", folder)).filter((file) => file.endsWith(".jsonl"));
  const lines = files.flatMap((file) =>
    readFileSync(fromRoot("fixtures", folder, file), "utf8")
      .trimEnd()
      .split("\n"),
  );
  return lines.map((line) => {
    const entry = JSON.parse(line);
    const text = typeof entry.input === "string" ? entry.input : JSON.stringify(entry.input);
    return { ...entry, bytes: text === undefined ? Buffer.from(entry.input_base64, "base64") : Buffer.from(text) };
  });
}

/** Maps with a few calls under way at a time. */
export async function mapInParallel(items, work, width = 3) {
  const results = [];
  const queue = items.entries();
  const worker = async () => {
    for (const [index, item] of queue) results[index] = await work(item);
  };
  await Promise.all(Array.from({ length: width }, worker));
  return results;
}

/** A proposal that passes all five gates at NOW. */
export const PROPOSAL = JSON.parse(exampleText("proposal.json"));

/** A copy with the values at some dotted paths replaced, or removed where they are `undefined`. */
export function changed(original, changes) {
  const copy = structuredClone(original);
  for (const [path, value] of Object.entries(changes)) {
    const keys = path.split(".");
    const parent = keys.slice(0, -1).reduce((inner, key) => inner[key], copy);
    if (value === undefined) delete parent[keys.at(-1)];
    else parent[keys.at(-1)] = value;
  }
  return copy;
}

/** The proposal, with evidence that is fresh on the host's clock. */
export function freshProposal(changes = {}) {
  const now = new Date().toISOString();
  return changed(PROPOSAL, { "evidence.market_observed_at": now, "evidence.security_observed_at": now, ...changes });
}
