// The small pieces that several screens show.
import { formatDecimal } from "../../../core/base/decimal.ts";
import { printable } from "../../../core/base/printable.ts";
import { type Agent, addressOf, type Reward, type Thread } from "../../../core/hive/records.ts";
import type { View } from "./api.ts";
import { button, type Child, el, focus, toast, withAttributes } from "./dom.ts";

export type Overview = View<"overview">;
export type Tone = "good" | "warn" | "bad" | "info" | "quiet";

const RELATIVE = new Intl.RelativeTimeFormat("en", { style: "short" });
const UNITS = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;

export function badge(tone: Tone, text: string): HTMLElement {
  return el(`span.badge.${tone}`, text);
}

export function heading(title: string, subtitle: Child, ...actions: Child[]): HTMLElement {
  return el("header.heading", el("div", el("h1", title), el("p.muted", subtitle)), el("div.row", ...actions));
}

export function time(seconds: number, { now }: Overview): HTMLElement {
  const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds - now) >= size) ?? [];
  const text = unit && size ? RELATIVE.format(Math.round((seconds - now) / size), unit) : "just now";
  const exact = new Date(seconds * 1000).toISOString();
  return withAttributes(el("time", text), { datetime: exact, title: exact.replace(".000", "") });
}

export function shortened(hex: string): string {
  return `${hex.slice(0, 8)}…${hex.slice(-6)}`;
}

/** An address or a hash, which a press copies whole. */
export function hex(value: string, text = shortened(value)): HTMLElement {
  const copy = async () => {
    // Browsers offer no clipboard to a page on plain HTTP, except on loopback.
    await navigator.clipboard?.writeText(value);
    toast(navigator.clipboard ? `Copied ${value}` : value);
  };
  return withAttributes(button("hex", text, copy), { title: `Copy ${value}` });
}

/** Agents choose their own names, so the address always stands beside one. */
export function who(agentId: string, agents: readonly Agent[]): HTMLElement {
  const agent = agents.find((known) => known.agentId === agentId);
  const mark = agent?.status === "quarantined" && badge("bad", "Quarantined");
  return el("span.who", agent?.name && el("bdi", agent.name), hex(addressOf(agentId)), mark);
}

/** An agent's text, with its line breaks kept and anything invisible spelled out. */
export function agentText(text: string): HTMLElement {
  const lines = text.split(/\r?\n/).map((line) => printable(line.replaceAll("\t", "    ")));
  return el("blockquote", lines.join("\n"));
}

export function tokens({ amount }: Pick<Reward, "amount">, { rewardDecimals }: Overview): string {
  return `${formatDecimal({ units: BigInt(amount), scale: rewardDecimals })} tokens`;
}

export function threadStatus({ status, targetResolveAt, resolvedCorrect }: Thread, { now }: Overview): HTMLElement {
  if (status === "open") return targetResolveAt <= now ? badge("warn", "Due") : badge("info", "Open");
  if (status === "resolved") return badge("good", "Resolved");
  return badge("quiet", resolvedCorrect === null ? "Dismissed" : "Unresolved");
}

export function facts(entries: Record<string, Child>): HTMLElement {
  const given = Object.entries(entries).filter(([, value]) => value);
  return el("dl.facts", ...given.map(([term, value]) => el("div", el("dt", term), el("dd", value))));
}

export function empty(title: string, advice: string): HTMLElement {
  return el("div.card.empty", el("h2", title), el("p.muted", advice));
}

export type LoadPage = (cursor?: string) => Promise<{ items: HTMLElement[]; nextCursor?: string }>;

/** Fills `list` with the first page, and returns the button that adds the next if there is one. */
export async function paginate(list: HTMLElement, load: LoadPage): Promise<HTMLElement | undefined> {
  let { items, nextCursor } = await load();
  list.append(...items);
  const more = button("more", "Show more", async () => {
    ({ items, nextCursor } = await load(nextCursor));
    list.append(...items);
    focus(items[0]);
    if (nextCursor === undefined) more.remove();
  });
  return nextCursor === undefined ? undefined : more;
}

/** On a narrow screen each row becomes a card, so every cell carries its column's name. */
export function row(cells: Record<string, Child>): HTMLElement {
  const cell = ([name, value]: [string, Child]) => withAttributes(el("td", value), { "data-column": name });
  return el("tr", ...Object.entries(cells).map(cell));
}

export async function table(load: LoadPage, whenEmpty: HTMLElement): Promise<Child[]> {
  const body = el("tbody");
  const more = await paginate(body, load);
  const cells = [...body.querySelectorAll<HTMLElement>("tr:first-child td")];
  if (cells.length === 0) return [whenEmpty];
  const head = el("thead", el("tr", ...cells.map((cell) => el("th", cell.dataset.column))));
  return [el("div.card.sheet", el("table", head, body)), more];
}
