// Locks a database, writes a row, says so, and waits to be killed.
import { openDatabase } from "../../../adapters/storage/database.ts";
import { lockDatabase } from "../../../adapters/storage/lock.ts";

const [path, schema] = process.argv.slice(2);
lockDatabase(path, "writer");
const database = openDatabase(path, JSON.parse(schema));
database.transaction(() => database.run("INSERT INTO notes VALUES (?)", "written"));
console.log("ready");
setTimeout(() => database.close(), 60_000);
