import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { openDatabase } from "../../../adapters/storage/database.ts";
import { lockDatabase } from "../../../adapters/storage/lock.ts";
import { ConfigError } from "../../../core/base/errors.ts";

const folder = mkdtempSync(join(tmpdir(), "panda-storage-"));
afterAll(() => rmSync(folder, { recursive: true }));
let count = 0;
const newPath = () => join(folder, `${count++}.db`);

const first = { name: "list of notes", applicationId: "Note", migrations: ["CREATE TABLE notes (text TEXT) STRICT"] };
const second = { ...first, migrations: [...first.migrations, "ALTER TABLE notes ADD stars INTEGER DEFAULT 3"] };
const add = (database, text) => database.run("INSERT INTO notes (text) VALUES (?)", text);
const texts = (database) => database.all("SELECT text FROM notes").map((row) => row.text);

test("a new file is private, durable, and whole once closed", () => {
  const path = join(folder, "new", "folder", "notes.db");
  const database = openDatabase(path, first);
  expect(add(database, null)).toBe(1);
  expect(database.get("PRAGMA synchronous")).toEqual({ synchronous: 2 });
  expect(statSync(path).mode & 0o777).toBe(0o600);
  database.close();
  copyFileSync(path, `${path}.copy`);
  expect(texts(openDatabase(`${path}.copy`, first))).toEqual([null]);
});

test("an older file is migrated, a failed migration changes nothing, and a newer file is refused", () => {
  const path = newPath();
  add(openDatabase(path, first), "kept");
  expect(() => openDatabase(path, { ...first, migrations: [...second.migrations, "NONSENSE"] })).toThrow(/syntax/);
  expect(openDatabase(path, first).all("SELECT * FROM notes")).toEqual([{ text: "kept" }]);
  expect(openDatabase(path, second).all("SELECT * FROM notes")).toEqual([{ text: "kept", stars: 3 }]);
  expect(() => openDatabase(path, first)).toThrow(/its version is 2, and this Panda reads up to 1/);
});

test("other files are refused and left as they were", () => {
  const [foreign, text] = [newPath(), newPath()];
  openDatabase(foreign, { ...first, applicationId: "Else" }).close();
  writeFileSync(text, "a shopping list\n".repeat(20));
  for (const [path, cause] of [
    [foreign, /another kind of data/],
    [text, /not a database/],
  ]) {
    const before = readFileSync(path);
    expect(() => openDatabase(path, first)).toThrow(cause);
    expect(() => openDatabase(path, first)).toThrow(ConfigError);
    expect(readFileSync(path)).toEqual(before);
  }
  expect(() => openDatabase(folder, first)).toThrow(/it is a folder/);
});

test("a transaction is undone whole, and a nested one alone", () => {
  const database = openDatabase(newPath(), first);
  const failing = () =>
    database.transaction(() => {
      add(database, "undone");
      throw new Error("no");
    });
  expect(failing).toThrow("no");
  database.transaction(() => {
    add(database, "before");
    expect(failing).toThrow("no");
    database.transaction(() => add(database, "after"));
  });
  expect(texts(database)).toEqual(["before", "after"]);
});

test("once a full disk has undone a transaction, nothing more of it is kept", () => {
  const database = openDatabase(newPath(), first);
  database.exec("PRAGMA max_page_count = 4");
  const outer = () => {
    add(database, "before");
    expect(() => database.transaction(() => add(database, "x".repeat(100_000)))).toThrow(/full/);
    database.transaction(() => add(database, "after"));
  };
  expect(() => database.transaction(outer)).toThrow(/full/);
  database.transaction(() => add(database, "later"));
  expect(texts(database)).toEqual(["later"]);
});

test("text that a driver would cut short is refused", () => {
  expect(() => add(openDatabase(newPath(), first), "a\0b")).toThrow(/NUL/);
});

test("a lock has one holder, by whatever name the file is reached", () => {
  const path = newPath();
  const release = lockDatabase(path, "writer");
  symlinkSync(path, `${path}.link`);
  expect(() => lockDatabase(`${path}.link`, "writer")).toThrow(/another writer is already using/);
  lockDatabase(path, "reader")();
  release();
  lockDatabase(path, "writer")();
});

test.each([["node", "--import", "tsx"], ["node_modules/deno/deno", "run", "-A"], ["node_modules/.bin/bun"]])(
  "under %s, a killed process keeps its writes and loses its lock",
  async (program, ...flags) => {
    const path = newPath();
    const child = spawn(program, [...flags, "test/support/storage/holder.ts", path, JSON.stringify(first)]);
    try {
      await once(child.stdout, "data");
      expect(() => lockDatabase(path, "writer")).toThrow(/another writer/);
    } finally {
      child.kill("SIGKILL");
    }
    await once(child, "exit");
    lockDatabase(path, "writer")();
    expect(texts(openDatabase(path, first))).toEqual(["written"]);
  },
);
