// The small pieces that several screens show.
import { formatDecimal } from "../../../core/base/decimal.ts";
import { printable } from "../../../core/base/printable.ts";
import { type Agent, addressOf, type Reward, type Thread } from "../../../core/hive/records.ts";
import { button, type Child, el, focus, withAttributes } from "../../web/kit/dom.ts";
import { badge, hex, tableOf } from "../../web/kit/parts.ts";
import type { View } from "./api.ts";

export type Overview = View<"overview">;

const RELATIVE = new Intl.RelativeTimeFormat("en", { style: "short" });
const UNITS = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;

export function time(seconds: number, { now }: Overview): HTMLElement {
  const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds - now) >= size) ?? [];
  const text = unit && size ? RELATIVE.format(Math.round((seconds - now) / size), unit) : "just now";
  const exact = new Date(seconds * 1000).toISOString();
  return withAttributes(el("time", text), { datetime: exact, title: exact.replace(".000", "") });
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

export async function table(load: LoadPage, whenEmpty: HTMLElement): Promise<Child[]> {
  const body = el("tbody");
  const more = await paginate(body, load);
  return body.childElementCount === 0 ? [whenEmpty] : [el("div.card.sheet", tableOf(body)), more];
}
