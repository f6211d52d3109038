import { realpathSync } from "node:fs";
import { ConfigError } from "../../core/base/errors.ts";
import { causeOf } from "../host/errors.ts";
import { createPrivateFile } from "./database.ts";
import { openSqlite, type Sqlite } from "./sqlite.ts";

// A connection that was garbage-collected would give up its lock.
const held = new Set<Sqlite>();

/**
 * Makes this process the only `role` at work on the database at `path`, and returns the way to give that up.
 * The lock is the operating system's, on the empty file `PATH.ROLE.lock`, so it ends with the process however that ends.
 * Throws a ConfigError if it is taken.
 */
export function lockDatabase(path: string, role: string): () => void {
  let sqlite: Sqlite | undefined;
  try {
    sqlite = openSqlite(createPrivateFile(`${realpathSync(createPrivateFile(path))}.${role}.lock`));
    sqlite.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  } catch (cause) {
    sqlite?.close();
    const isTaken = causeOf(cause).includes("is locked");
    const message = isTaken ? `another ${role} is already using ${path}` : `cannot lock ${path}: ${causeOf(cause)}`;
    throw new ConfigError(message, { cause });
  }
  const lock = sqlite;
  held.add(lock);
  return () => {
    if (held.delete(lock)) lock.close();
  };
}
