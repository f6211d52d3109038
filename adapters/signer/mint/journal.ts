import type { Hex } from "viem";
import type { Address } from "../../../core/base/address.ts";
import { CAP_WINDOW_SECONDS, type Issuance } from "../../../core/hive/rewards.ts";
import { openDatabase, type Schema } from "../../storage/database.ts";

const SCHEMA: Schema = {
  name: "mint journal",
  applicationId: "PMnt",
  migrations: [
    `CREATE TABLE mints (
       id INTEGER PRIMARY KEY, slot TEXT NOT NULL, rewardId TEXT NOT NULL,
       chainId INTEGER NOT NULL, token TEXT NOT NULL, recipient TEXT NOT NULL, amount TEXT NOT NULL, tokens INTEGER NOT NULL,
       state TEXT NOT NULL CHECK (state IN ('signed', 'minted', 'in_doubt', 'void')), txHash TEXT, changedAt INTEGER NOT NULL
     ) STRICT;
     CREATE UNIQUE INDEX mints_by_slot ON mints (slot) WHERE state != 'void';
     CREATE INDEX mints_by_state ON mints (state);
     CREATE INDEX mints_by_time ON mints (changedAt);
     CREATE TABLE transactions (id INTEGER PRIMARY KEY, mintId INTEGER NOT NULL REFERENCES mints, raw TEXT NOT NULL) STRICT;
     CREATE INDEX transactions_by_mint ON transactions (mintId);`,
  ],
};

export interface Order {
  readonly slot: string;
  readonly rewardId: string;
  readonly chainId: number;
  readonly token: Address;
  readonly recipient: Address;
  /** Base units. */
  readonly amount: string;
  /** Whole tokens, for the caps. */
  readonly tokens: number;
}

export interface Mint extends Order {
  readonly id: number;
  /** `void`: known not to have paid, so its slot is free again. */
  readonly state: "signed" | "minted" | "in_doubt" | "void";
  readonly txHash: Hex | null;
}

export type Journal = ReturnType<typeof openJournal>;

/**
 * The minter's own record of what it has signed. It is a file apart from the ledger, so that neither a ledger restored
 * from a backup nor a hive in the wrong hands can make it pay a slot twice or forget what counts against its caps.
 */
export function openJournal(path: string, now: () => number) {
  const database = openDatabase(path, SCHEMA);
  const forSlot = (slot: string) => database.get<Mint>("SELECT * FROM mints WHERE slot = ? AND state != 'void'", slot);
  const addVersion = (mint: Mint, raw: Hex) =>
    database.run("INSERT INTO transactions (mintId, raw) VALUES (?, ?)", mint.id, raw);
  return {
    forSlot,
    addVersion,
    hasPaid: (txHash: Hex) =>
      database.get("SELECT 1 FROM mints WHERE state = 'minted' AND txHash = ?", txHash) !== undefined,
    unfinished: () => database.all<Mint>("SELECT * FROM mints WHERE state IN ('signed', 'in_doubt') ORDER BY id"),
    add: ({ slot, rewardId, chainId, token, recipient, amount, tokens }: Order, raw: Hex) =>
      database.transaction(() => {
        database.run(
          `INSERT INTO mints (slot, rewardId, chainId, token, recipient, amount, tokens, state, changedAt)
           VALUES (?, ?, ?, ?, ?, ?, ?, 'signed', ?)`,
          ...[slot, rewardId, chainId, token, recipient, amount, tokens, now()],
        );
        const mint = forSlot(slot) as Mint;
        addVersion(mint, raw);
        return mint;
      }),
    versions: (mint: Mint) =>
      database
        .all<{ raw: Hex }>("SELECT raw FROM transactions WHERE mintId = ? ORDER BY id", mint.id)
        .map((row) => row.raw),
    setState: (mint: Mint, state: Mint["state"], txHash: Hex | null) =>
      database.run("UPDATE mints SET state = ?, txHash = ?, changedAt = ? WHERE id = ?", state, txHash, now(), mint.id),
    issued: (recipient: Address) =>
      database.get(
        `SELECT total(tokens) AS overall, total(tokens) FILTER (WHERE recipient = ?) AS agent
         FROM mints WHERE changedAt > ? AND state != 'void'`,
        recipient,
        now() - CAP_WINDOW_SECONDS,
      ) as Issuance,
    close: database.close,
  };
}
