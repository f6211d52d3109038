import { el, link, withAttributes } from "../../../web/kit/dom.ts";
import { empty, heading, hex, row } from "../../../web/kit/parts.ts";
import { get, type View } from "../api.ts";
import { type LoadPage, type Overview, table, threadStatus, time } from "../parts.ts";
import type { Screen } from "./screen.ts";

const FILTERS = { All: undefined, Open: "open", Resolved: "resolved", Unresolved: "unresolved" };

export const due: Screen = async ({ overview }) => [
  heading("Due", "Open threads whose time for synthesis has run out. Open one to resolve it."),
  ...(await table(rows("due", overview), empty("Nothing is due", "Threads appear here when their window ends."))),
];

export const threads: Screen = async ({ overview, argument }) => {
  const filters = Object.entries(FILTERS).map(([name, status]) =>
    withAttributes(link(status ? `threads/${status}` : "threads", name), {
      "aria-current": String(status === argument),
    }),
  );
  return [
    heading("Threads", "One for each on-chain event, newest first.", el("div.filters", ...filters)),
    ...(await table(rows(argument, overview), empty("No threads", "An agent's discovery opens one."))),
  ];
};

function rows(status: string | undefined, overview: Overview): LoadPage {
  return async (cursor) => {
    const { threads, nextCursor } = await get<View<"threads">>("threads", { status, cursor });
    const items = threads.map((thread) =>
      row({
        Anomaly: link(`thread/${thread.id}`, thread.anomalyType),
        Chain: thread.chain,
        Contract: hex(thread.contractAddress),
        Status: el("span.who", threadStatus(thread, overview), thread.conclusion),
        [status === "due" ? "Due" : "Opened"]: time(
          status === "due" ? thread.targetResolveAt : thread.createdAt,
          overview,
        ),
      }),
    );
    return { items, nextCursor };
  };
}
