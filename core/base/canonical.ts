/**
 * The RFC 8785 form of a JSON value. Keys whose value is `undefined` are left out, as `JSON.stringify` does.
 * Throws a TypeError on what JSON cannot hold.
 *
 * @example canonicalJson({ b: 1.0, a: [true] }) // '{"a":[true],"b":1}'
 */
export function canonicalJson(value: unknown): string {
  if (value === null || typeof value === "boolean" || typeof value === "string" || Number.isFinite(value)) {
    // RFC 8785 §3.2.2 defines these by ECMAScript's own serialization.
    return JSON.stringify(value);
  }
  if (Array.isArray(value)) return `[${Array.from(value, canonicalJson).join(",")}]`;
  if (!isPlainObject(value)) {
    throw new TypeError(`JSON cannot hold ${typeof value === "number" ? value : `this ${typeof value}`}`);
  }
  const members: string[] = [];
  // The default sort compares UTF-16 code units, which is the order of §3.2.3.
  for (const key of Object.keys(value).sort()) {
    if (value[key] !== undefined) members.push(`${JSON.stringify(key)}:${canonicalJson(value[key])}`);
  }
  return `{${members.join(",")}}`;
}

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === "[object Object]";
}
