import type { Paging } from "../../../core/hive/fields.ts";
import type { AuditEntry } from "../../../core/hive/records.ts";
import { Refusal } from "../../../core/hive/refusal.ts";
import { openDatabase } from "../../storage/database.ts";
import { agentStore, sessionStore } from "./agents.ts";
import { rewardStore } from "./rewards.ts";
import { HIVE_SCHEMA } from "./schema.ts";
import { EVERY_ROW, type Page, Table } from "./table.ts";
import { messageStore, threadStore } from "./threads.ts";

export type Store = ReturnType<typeof openStore>;

interface Totals {
  readonly killSwitch: boolean;
  readonly agents: number;
  readonly openThreads: number;
  /** Messages that wait for a score. */
  readonly queued: number;
  /** Rewards not yet minted. */
  readonly owed: number;
}

/** All that the hive keeps. The server and the minter may have it open at once. */
export function openStore(path: string) {
  const database = openDatabase(path, HIVE_SCHEMA);
  const hive = new Table<Totals>(database, "hive", "killSwitch, agents, openThreads, queued, owed", ["killSwitch"]);
  type AuditRow = Omit<AuditEntry, "detail"> & { detail: string };
  const audit = new Table<AuditRow>(database, "audit", "createdAt, actor, action, detail");
  const totals = () => hive.find(EVERY_ROW) as Totals;
  return {
    agents: agentStore(database),
    sessions: sessionStore(database),
    threads: threadStore(database),
    messages: messageStore(database),
    rewards: rewardStore(database),
    audit: {
      add: (entry: AuditEntry) => audit.insert({ ...entry, detail: JSON.stringify(entry.detail) }),
      page(paging: Paging): Page<AuditEntry> {
        const page = audit.page("newest", EVERY_ROW, paging);
        return { ...page, items: page.items.map((row) => ({ ...row, detail: JSON.parse(row.detail) })) };
      },
    },
    totals,
    setKillSwitch: (killSwitch: boolean) => hive.update(EVERY_ROW, { killSwitch }),
    checkRunning() {
      if (totals().killSwitch) throw new Refusal("kill_switch", "the hive is stopped by its kill switch");
    },
    transaction: database.transaction,
    close: database.close,
  };
}
