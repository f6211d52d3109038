import { el, link } from "../../../web/kit/dom.ts";
import { badge, empty, heading, hex, row } from "../../../web/kit/parts.ts";
import { get, type View } from "../api.ts";
import { type LoadPage, table, time, tokens, who } from "../parts.ts";
import type { Screen } from "./screen.ts";

export const rewards: Screen = async ({ overview }) => {
  const load: LoadPage = async (cursor) => {
    const { rewards, agents, nextCursor } = await get<View<"rewards">>("rewards", { cursor });
    const items = rewards.map((reward) =>
      row({
        Agent: who(reward.agentId, agents),
        For: link(`thread/${reward.threadId}`, reward.reason),
        Amount: tokens(reward, overview),
        Payment:
          reward.txHash === null ? badge("warn", "Owed") : el("span.who", badge("good", "Minted"), hex(reward.txHash)),
        Earned: time(reward.createdAt, overview),
      }),
    );
    return { items, nextCursor };
  };
  return [
    heading("Rewards", el("span", "The hive holds no key: ", el("code", "panda-signer mint"), " pays what is owed.")),
    ...(await table(load, empty("No rewards yet", "Mark a message useful, or resolve a thread."))),
  ];
};
