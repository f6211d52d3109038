import { createRequire } from "node:module";
import { ConfigError } from "../../core/base/errors.ts";

/** Keep token amounts as text: a number is exact only up to 2^53. */
export type SqlValue = string | number | null;

/** One SQLite connection that behaves the same on every runtime. Parameters are `?` or `?1`. */
export interface Sqlite {
  /** Runs any number of statements, with no parameters. */
  exec(sql: string): void;
  /** Returns how many rows changed. */
  run(sql: string, ...values: SqlValue[]): number;
  all<Row>(sql: string, ...values: SqlValue[]): Row[];
  /** The first row of a query that gives few. */
  get<Row>(sql: string, ...values: SqlValue[]): Row | undefined;
  close(): void;
}

interface Connection {
  exec(sql: string): void;
  prepare(sql: string): Statement;
  close(): void;
}

interface Statement {
  run(...values: unknown[]): { changes: number | bigint };
  all(...values: unknown[]): unknown[];
}

type Driver = new (path: string) => Connection;

/** Opens or creates the file with `node:sqlite`, or with libsql where Node is too old to have that. */
export function openSqlite(path: string): Sqlite {
  const builtIn = (process.getBuiltinModule("node:sqlite") as { DatabaseSync: Driver } | undefined)?.DatabaseSync;
  const connection = new (builtIn ?? loadLibsql())(path);
  const statements = new Map<string, Statement>();
  const prepared = (sql: string) => {
    const statement = statements.get(sql) ?? connection.prepare(sql);
    statements.set(sql, statement);
    return statement;
  };
  const bound = (values: SqlValue[]) => {
    // Two of the three drivers would read such text back cut short.
    if (values.some((value) => typeof value === "string" && value.includes("\0"))) {
      throw new RangeError("text with a NUL character cannot be stored");
    }
    // libsql takes a lone null for a table of named parameters, unless it comes in a list.
    return builtIn ? values : [values];
  };
  const all = <Row>(sql: string, ...values: SqlValue[]) => prepared(sql).all(...bound(values)) as Row[];
  return {
    exec: (sql) => connection.exec(sql),
    run: (sql, ...values) => Number(prepared(sql).run(...bound(values)).changes),
    all,
    // The drivers' own `get` differs: libsql adds a field to the row.
    get: <Row>(sql: string, ...values: SqlValue[]) => all<Row>(sql, ...values)[0],
    close() {
      statements.clear();
      connection.close();
    },
  };
}

function loadLibsql(): Driver {
  try {
    // No bundler follows this call, which keeps the native module out of the bundles and the binary.
    return createRequire(import.meta.url)("libsql");
  } catch (cause) {
    throw new ConfigError('SQLite needs Node 22.13 or later, Deno, Bun, or the package "libsql"', { cause });
  }
}
