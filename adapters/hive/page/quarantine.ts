import type { Agent } from "../../../core/hive/records.ts";
import { button, toast } from "../../web/kit/dom.ts";
import { post } from "./api.ts";
import { confirmed } from "./confirm.ts";

/** Quarantines the agent, or releases it if it is quarantined. */
export function quarantineButton(kind: string, agent: Agent, onChanged: (agent: Agent) => unknown): HTMLElement {
  const on = agent.status !== "quarantined";
  return button(kind, on ? "Quarantine" : "Release", async () => {
    const consequence = `${agent.address} is shut out and paid nothing, and its messages leave the queue, until you release it.`;
    if (on && !(await confirmed("Quarantine this agent?", consequence, "Quarantine", "danger"))) return;
    const { status } = await post<Pick<Agent, "status">>("quarantine", { agentId: agent.agentId, on });
    toast(on ? "The agent is quarantined." : "The agent is released.");
    await onChanged({ ...agent, status });
  });
}
