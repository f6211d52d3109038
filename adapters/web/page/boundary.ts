import { counted } from "../../../core/base/words.ts";
import type { Observation, VerificationBoundary } from "../../../core/gates/boundary.ts";
import { type Child, el } from "../kit/dom.ts";
import { facts, shortened } from "../kit/parts.ts";
import { bullets, card, foreign } from "./parts.ts";

/** Who vouches for what in a result. */
export function boundaryCard(boundary: VerificationBoundary): HTMLElement {
  const { feature_columns: columns, entry_price_source, liquidity_source } = boundary.agent_supplied_evidence;
  const declared = facts({
    "Entry price from": entry_price_source && foreign(entry_price_source),
    "Liquidity from": liquidity_source && foreign(liquidity_source),
  });
  const texts = (items: readonly string[]) => bullets(items.map((item) => foreign(item)));
  const none = (text: string) => el("p.muted", text);
  return card(
    "Verification boundary",
    part("good", "Recomputed by Panda", boundary.verified.length > 0 ? texts(boundary.verified) : none("Nothing.")),
    part(
      "info",
      "Read by Panda from these sources",
      boundary.observed.length > 0 ? sources(boundary.observed) : none("None: Panda read no evidence itself."),
    ),
    part(
      "warn",
      "Taken on the agent's word",
      columns.length > 0 ? bySection(columns) : none("Nothing."),
      declared.hasChildNodes() && declared,
    ),
    part("quiet", "Not modelled", chips(boundary.unmodeled_risks)),
  );
}

function part(tone: string, title: string, ...children: Child[]): HTMLElement {
  return el(`section.boundary.${tone}`, el("h3", title), ...children);
}

function chips(names: readonly string[]): HTMLElement {
  return el("ul.chips", ...names.map((name) => el("li", foreign(name))));
}

/** A proposal has dozens of fields, which read better under their sections. */
function bySection(columns: readonly string[]): HTMLElement {
  if (!columns.every((column) => column.includes("."))) return chips(columns);
  const sections = new Set(columns.map((column) => column.slice(0, column.indexOf("."))));
  const lines = [...sections].map((section) => {
    const names = columns.filter((column) => column.startsWith(`${section}.`));
    return line(section, names.map((name) => name.slice(section.length + 1)).join(", "));
  });
  return el("ul.sources", ...lines);
}

function line(name: string, details: string): HTMLElement {
  return el("li", el("strong", foreign(name)), el("span.muted", foreign(details)));
}

function sources(observed: readonly Observation[]): HTMLElement {
  const bySource = new Map(observed.map((read) => [read.source, read]));
  const lines = [...bySource.values()].map(({ source, block, fetched_at, reply_sha256 }) => {
    const fields = counted(observed.filter((read) => read.source === source).length, "field");
    const time = fetched_at.replace(/\.\d+/, "");
    const details = [fields, block !== null && `block ${block}`, time, `reply ${shortened(reply_sha256)}`];
    return line(source, details.filter(Boolean).join(" · "));
  });
  return el("ul.sources", ...lines);
}
