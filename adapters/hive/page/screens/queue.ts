import type { Message } from "../../../../core/hive/records.ts";
import { RUBRIC } from "../../../../core/hive/rewards.ts";
import { el, focus, link } from "../../../web/kit/dom.ts";
import { empty, heading, shortened } from "../../../web/kit/parts.ts";
import { get, type View } from "../api.ts";
import { messageCard } from "../message.ts";
import { paginate } from "../parts.ts";
import type { Screen } from "./screen.ts";

export const queue: Screen = async ({ overview, redraw }) => {
  const list = el("div.stack");
  const onScored = async (card: HTMLElement) => {
    const next = card.nextElementSibling ?? card.previousElementSibling;
    card.remove();
    if (next === null) await redraw();
    else focus(next);
  };
  const more = await paginate(list, async (cursor) => {
    const { messages, threads, agents, nextCursor } = await get<View<"queue">>("queue", { cursor, limit: "25" });
    const contextOf = ({ threadId, type }: Message) => {
      const thread = threads.find(({ id }) => id === threadId);
      if (thread === undefined || type === "discovery")
        return el("p.muted", link(`thread/${threadId}`, "Open its thread"));
      const name = `${thread.anomalyType} on ${thread.chain}, ${shortened(thread.contractAddress)}`;
      return el("p.muted", "In ", link(`thread/${threadId}`, name), thread.status !== "open" && ", which is closed");
    };
    const items = messages.map((message) =>
      messageCard(message, { overview, agents, context: contextOf(message), onScored, redraw }),
    );
    return { items, nextCursor };
  });
  return [
    heading(
      "To score",
      `Oldest first. A useful discovery earns ${RUBRIC.discovery} tokens, and a useful investigation ${RUBRIC.investigation}.`,
    ),
    list.childElementCount > 0 ? list : empty("Nothing to score", `Agents connect at ${overview.audience}`),
    more,
  ];
};
