import type { Agent } from "../../../../core/hive/records.ts";
import { el, focus } from "../../../web/kit/dom.ts";
import { badge, empty, heading, hex, row } from "../../../web/kit/parts.ts";
import { get, type View } from "../api.ts";
import { type LoadPage, type Overview, table, time } from "../parts.ts";
import { quarantineButton } from "../quarantine.ts";
import type { Screen } from "./screen.ts";

const STATUS = {
  active: ["good", "Active"],
  inactive: ["quiet", "Inactive"],
  quarantined: ["bad", "Quarantined"],
} as const;

export const agents: Screen = async ({ overview }) => {
  const load: LoadPage = async (cursor) => {
    const { agents, nextCursor } = await get<View<"agents">>("agents", { cursor });
    return { items: agents.map((agent) => agentRow(agent, overview)), nextCursor };
  };
  return [
    heading("Agents", "Anyone with a key may join. Reputation is the tokens earned."),
    ...(await table(load, empty("No agents yet", `Agents connect at ${overview.audience}`))),
  ];
};

function agentRow(agent: Agent, overview: Overview): HTMLElement {
  const [tone, status] = STATUS[agent.status];
  const redraw = (changed: Agent) => {
    const replacement = agentRow(changed, overview);
    element.replaceWith(replacement);
    focus(replacement.querySelector("button.plain"));
  };
  const about = agent.specialization && el("p.muted", el("bdi", agent.specialization));
  const element = row({
    Name: el("div.name", agent.name === null ? el("span.muted", "Unnamed") : el("bdi", agent.name), about),
    Address: hex(agent.address),
    Status: badge(tone, status),
    Reputation: agent.reputation.toLocaleString("en"),
    Joined: time(agent.createdAt, overview),
    Action: quarantineButton("plain", agent, redraw),
  });
  return element;
}
