import type { Paging } from "../../../core/hive/fields.ts";
import type { Message, Thread } from "../../../core/hive/records.ts";
import type { Database } from "../../storage/database.ts";
import { EVERY_ROW, Table } from "./table.ts";

/** Counting further would make a read slower as the hive grows. */
const MOST_DUE_COUNTED = 1000;

export function threadStore(database: Database) {
  const columns = `id, chain, anomalyType, contractAddress, txHash, walletAddress, discovererAgentId, discoveryMsgId,
    status, conclusion, conclusionMsgId, createdAt, targetResolveAt, resolvedAt, resolvedCorrect`;
  const threads = new Table<Thread>(database, "threads", columns, ["resolvedCorrect"]);
  const due = "SELECT seq FROM threads INDEXED BY threads_by_deadline WHERE status = 'open' AND targetResolveAt <= ?";
  return {
    get: (id: string) => threads.find(["id = ?", id]),
    page: (paging: Paging, status?: Thread["status"]) =>
      threads.page("newest", status === undefined ? EVERY_ROW : ["status = ?", status], paging),
    pageDue: (paging: Paging, now: number) =>
      threads.page("oldest", ["status = 'open' AND targetResolveAt <= ?", now], paging),
    countDue: (now: number) =>
      database.get<{ due: number }>(`SELECT count(*) AS due FROM (${due} LIMIT ${MOST_DUE_COUNTED})`, now)?.due ?? 0,
    add: (thread: Thread, eventKey: string) => threads.insert(thread, { eventKey }),
    saveOutcome: ({ id, status, conclusion, conclusionMsgId, resolvedAt, resolvedCorrect }: Thread) =>
      threads.update(["id = ?", id], { status, conclusion, conclusionMsgId, resolvedAt, resolvedCorrect }),
    eventKeyOf: (id: string) =>
      (database.get("SELECT eventKey FROM threads WHERE id = ?", id) as { eventKey: string }).eventKey,
    holderOf: (eventKey: string) => threads.find(["eventKey = ? AND holdsEvent = 1", eventKey])?.id,
    setHoldsEvent: (id: string, holdsEvent: boolean) => threads.update(["id = ?", id], { holdsEvent }),
    hasContributor: (id: string, agentId: string) =>
      database.get("SELECT 1 FROM contributors WHERE threadId = ? AND agentId = ?", id, agentId) !== undefined,
  };
}

export function messageStore(database: Database) {
  const columns =
    "id, threadId, type, agentId, fromAddress, parent, body, sig, nonce, createdAt, score, useful, scoredAt";
  const messages = new Table<Message>(database, "messages", columns, ["useful"]);
  return {
    get: (id: string) => messages.find(["id = ?", id]),
    withNonce: (agentId: string, nonce: string) => messages.find(["nonce = ? AND agentId = ?", nonce, agentId]),
    hasText: (threadId: string, textKey: string) =>
      messages.find(["threadId = ? AND textKey = ?", threadId, textKey]) !== undefined,
    page: (threadId: string, paging: Paging, withSyntheses: boolean) =>
      messages.page("oldest", ["threadId = ? AND (? OR type != 'synthesis')", threadId, Number(withSyntheses)], paging),
    pageQueue: (paging: Paging) => messages.page("oldest", ["queued = 1"], paging),
    syntheses: (threadId: string) => messages.all(["threadId = ? AND type = 'synthesis' ORDER BY seq", threadId]),
    add: (message: Message, textKey: string | null) => messages.insert(message, { textKey }),
    saveScore: ({ id, score, useful, scoredAt }: Message) =>
      messages.update(["id = ?", id], { score, useful, scoredAt, queued: false }),
    /** An unscored message waits for the coordinator unless its author is quarantined, or it would conclude a closed thread. */
    requeue: (by: "threadId" | "agentId", id: string) =>
      database.run(
        `UPDATE messages SET queued =
           (SELECT status != 'quarantined' FROM agents WHERE agentId = messages.agentId)
           AND (type != 'synthesis' OR (SELECT status = 'open' FROM threads WHERE id = messages.threadId))
         WHERE ${by} = ? AND scoredAt IS NULL`,
        id,
      ),
  };
}
