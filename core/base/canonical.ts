import { MAX_DEPTH } from "./json/input.ts";
import { isPlainObject } from "./plain.ts";
import { printable } from "./printable.ts";

/**
 * The RFC 8785 form of a JSON value. Keys whose value is `undefined` are left out, as `JSON.stringify` does.
 * Throws a TypeError, naming the place, on what JSON cannot hold.
 *
 * @example canonicalJson({ b: 1.0, a: [true] }) // '{"a":[true],"b":1}'
 */
export function canonicalJson(value: unknown): string {
  return write(value, []);
}

function write(value: unknown, path: (string | number)[]): string {
  if (value === null || typeof value === "boolean" || typeof value === "string" || Number.isFinite(value)) {
    // RFC 8785 §3.2.2 defines these by ECMAScript's own serialization.
    return JSON.stringify(value);
  }
  if (path.length >= MAX_DEPTH) throw new TypeError(`the value holds itself, or is nested over ${MAX_DEPTH} deep`);
  const members: string[] = [];
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) members.push(writeMember(value[index], index, path));
    return `[${members.join(",")}]`;
  }
  if (!isPlainObject(value)) {
    const kind =
      typeof value === "number" || value === undefined
        ? value
        : `a ${Object.prototype.toString.call(value).slice(8, -1)}`;
    throw new TypeError(`${printable(path.join("."), 200) || "the value"} is ${kind}, which JSON cannot hold`);
  }
  // The default sort compares UTF-16 code units, which is the order of §3.2.3.
  for (const key of Object.keys(value).sort()) {
    if (value[key] !== undefined) members.push(`${JSON.stringify(key)}:${writeMember(value[key], key, path)}`);
  }
  return `{${members.join(",")}}`;
}

function writeMember(value: unknown, key: string | number, path: (string | number)[]): string {
  path.push(key);
  const text = write(value, path);
  path.pop();
  return text;
}
