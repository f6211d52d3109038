import { closeSync, mkdirSync, openSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { ConfigError, UnfinishedError } from "../../core/base/errors.ts";
import { causeOf, codeOf } from "../host/errors.ts";
import { openSqlite, type Sqlite } from "./sqlite.ts";

/** One stored format. */
export interface Schema {
  /** For messages: "hive database". */
  readonly name: string;
  /** Four ASCII letters, kept in the file's header, that tell this format from any other. */
  readonly applicationId: string;
  /** SQL scripts, oldest first. A file's version is how many it has had, so a released one never changes. */
  readonly migrations: readonly string[];
}

export interface Database extends Sqlite {
  /**
   * Runs `work`, which must be synchronous, under the write lock: all of it is on disk on return, or none if it throws.
   * Inside another transaction it is undone alone, and reaches the disk with the outer one.
   */
  transaction<Result>(work: () => Result): Result;
}

const BUSY_TIMEOUT_MS = 10_000;

/**
 * Opens the file, creating it for its owner's eyes only if need be, and brings it up to the schema's version.
 * Throws a ConfigError, having changed nothing, if it is another program's file or a newer version's.
 */
export function openDatabase(path: string, schema: Schema): Database {
  let sqlite: Sqlite | undefined;
  try {
    sqlite = openSqlite(createPrivateFile(path));
    sqlite.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
    const isCurrent = versionOf(sqlite, schema) === schema.migrations.length;
    sqlite.exec(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON",
    );
    const database = withTransactions(sqlite);
    if (!isCurrent) database.transaction(() => migrate(database, schema));
    return database;
  } catch (cause) {
    sqlite?.close();
    const message = `cannot open ${path} as a ${schema.name}: ${causeOf(cause)}`;
    throw /disk is full|disk I\/O|is locked/.test(causeOf(cause))
      ? new UnfinishedError(message, { cause })
      : new ConfigError(message, { cause });
  }
}

/** Returns the absolute path, which no driver can take for a URL or for `:memory:`. */
export function createPrivateFile(path: string): string {
  const absolute = resolve(path);
  mkdirSync(dirname(absolute), { recursive: true });
  try {
    // Only a new file is opened here: closing a descriptor of one in use would drop this process's locks on it.
    closeSync(openSync(absolute, "wx", 0o600));
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
    if (statSync(absolute).isDirectory()) throw new Error("it is a folder, not a file");
  }
  return absolute;
}

function versionOf(sqlite: Sqlite, schema: Schema): number {
  const { id, version, tables } = sqlite.get(
    `SELECT application_id AS id, user_version AS version, (SELECT count(*) FROM sqlite_schema) AS tables
     FROM pragma_application_id, pragma_user_version`,
  ) as { id: number; version: number; tables: number };
  if (id === 0 && version === 0 && tables === 0) return 0;
  if (id !== numericId(schema)) throw new Error("it holds another kind of data");
  if (version > schema.migrations.length) {
    throw new Error(`its version is ${version}, and this Panda reads up to ${schema.migrations.length}; upgrade Panda`);
  }
  return version;
}

function migrate(sqlite: Sqlite, schema: Schema): void {
  // Read again under the write lock: another process may have been first.
  for (const script of schema.migrations.slice(versionOf(sqlite, schema))) sqlite.exec(script);
  sqlite.exec(`PRAGMA application_id = ${numericId(schema)}; PRAGMA user_version = ${schema.migrations.length}`);
}

function numericId({ applicationId }: Schema): number {
  return [...applicationId].reduce((id, letter) => id * 256 + letter.charCodeAt(0), 0);
}

function withTransactions(sqlite: Sqlite): Database {
  let depth = 0;
  // On a full disk SQLite may undo the whole transaction itself. What an outer caller did next would then stand alone.
  let undoneBy: unknown;
  const undo = (sql: string, error: unknown) => {
    try {
      sqlite.exec(sql);
    } catch {
      undoneBy ??= error;
    }
  };
  return {
    ...sqlite,
    transaction(work) {
      const isNested = depth > 0;
      if (!isNested) undoneBy = undefined;
      if (undoneBy !== undefined) throw undoneBy;
      sqlite.exec(isNested ? "SAVEPOINT nested" : "BEGIN IMMEDIATE");
      depth++;
      try {
        const result = work();
        if (undoneBy !== undefined) throw undoneBy;
        sqlite.exec(isNested ? "RELEASE nested" : "COMMIT");
        return result;
      } catch (error) {
        undo(isNested ? "ROLLBACK TO nested; RELEASE nested" : "ROLLBACK", error);
        throw error;
      } finally {
        depth--;
      }
    },
    close() {
      // libsql closes only once its statements are collected, so fold the log in now: the file alone is then a backup.
      undo("PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)", undefined);
      sqlite.close();
    },
  };
}
