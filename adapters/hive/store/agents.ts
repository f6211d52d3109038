import type { Address } from "../../../core/base/address.ts";
import type { Paging } from "../../../core/hive/fields.ts";
import { CHALLENGE_SECONDS, type Session } from "../../../core/hive/login.ts";
import type { Agent } from "../../../core/hive/records.ts";
import type { Database } from "../../storage/database.ts";
import { EVERY_ROW, Table } from "./table.ts";

export function agentStore(database: Database) {
  const columns = "agentId, address, name, specialization, status, reputation, createdAt";
  const agents = new Table<Agent>(database, "agents", columns);
  return {
    get: (agentId: string) => agents.find(["agentId = ?", agentId]),
    page: (paging: Paging) => agents.page("newest", EVERY_ROW, paging),
    add: (agent: Agent) => agents.insert(agent),
    change: (agentId: string, changes: Partial<Pick<Agent, "name" | "specialization" | "status">>) =>
      agents.update(["agentId = ?", agentId], changes),
  };
}

export function sessionStore(database: Database) {
  const sessions = new Table<Session>(database, "sessions", "address, nonce, issuedAt, expiresAt");
  return {
    wasOpened: (nonce: string) => sessions.find(["nonce = ?", nonce]) !== undefined,
    current: (nonce: string) => sessions.find(["nonce = ? AND revoked = 0", nonce]),
    add(session: Session, now: number) {
      // A session is also the record that its nonce was used, so it stays at least as long as the challenge is good.
      database.run("DELETE FROM sessions WHERE expiresAt < ?", now - CHALLENGE_SECONDS);
      sessions.insert(session);
    },
    revokeAll: (address: Address) => sessions.update(["address = ?", address], { revoked: true }),
  };
}
