import { CLOSE_BRACE, CLOSE_BRACKET, COMMA, OPEN_BRACE, OPEN_BRACKET, QUOTE, SPACE } from "./ascii.ts";
import { loaded, loadInput, textBetween } from "./input.ts";
import { expectEnd, skipSpace, skipValue } from "./scan.ts";

/** JSON with nothing lost: `JSON.parse` rounds numbers and hides a repeated key. */
export type Json = null | boolean | string | JsonNumber | Json[] | JsonObject;

export class JsonNumber {
  /** As written. It may be `NaN`, `Infinity` or `-Infinity`. */
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export class JsonObject extends Map<string, Json> {
  /** The object as written. */
  text = "";
  /** The first key that appears twice, if any. The map holds its last value. */
  repeatedKey: string | undefined;
}

/**
 * Reads JSON under the checker's limits of size, depth and encoding. Throws an InputError that names the cause.
 *
 * @example (parseJson('{"a":1.10}') as JsonObject).get("a") // JsonNumber { text: "1.10" }
 */
export function parseJson(input: string | Uint8Array): Json {
  loadInput(input);
  expectEnd(skipValue(skipSpace(0), 0));
  return new TreeBuilder(textBetween(0, loaded.length)).value();
}

/** The value as a message should show it. */
export function describeJson(value: Json): string {
  if (value instanceof JsonNumber) return value.text;
  if (value instanceof JsonObject) return "an object";
  return Array.isArray(value) ? "a list" : JSON.stringify(value);
}

const SCALAR = /[^\s,\]}]+/y;
const LITERALS = new Map<string, Json>([
  ["true", true],
  ["false", false],
  ["null", null],
]);

/** Walks text that the scanner has accepted, so it checks nothing. */
class TreeBuilder {
  readonly #text: string;
  #at = 0;

  constructor(text: string) {
    this.#text = text;
  }

  value(): Json {
    const first = this.#peek();
    if (first === QUOTE) return this.#string();
    if (first === OPEN_BRACE) return this.#object();
    if (first === OPEN_BRACKET) return this.#list();
    const start = this.#at;
    SCALAR.lastIndex = start;
    SCALAR.test(this.#text);
    this.#at = SCALAR.lastIndex;
    const token = this.#text.slice(start, this.#at);
    const literal = LITERALS.get(token);
    return literal === undefined ? new JsonNumber(token) : literal;
  }

  /** The next character that is neither space nor a comma. */
  #peek(): number {
    let code = this.#text.charCodeAt(this.#at);
    while (code <= SPACE || code === COMMA) code = this.#text.charCodeAt(++this.#at);
    return code;
  }

  #string(): string {
    const start = this.#at;
    const content = this.#text.slice(start + 1, this.#text.indexOf('"', start + 1));
    if (!content.includes("\\")) {
      this.#at += content.length + 2;
      return content;
    }
    let end = start + 1;
    while (this.#text[end] !== '"') end += this.#text[end] === "\\" ? 2 : 1;
    this.#at = end + 1;
    return JSON.parse(this.#text.slice(start, this.#at));
  }

  #list(): Json[] {
    const items: Json[] = [];
    this.#at++;
    while (this.#peek() !== CLOSE_BRACKET) items.push(this.value());
    this.#at++;
    return items;
  }

  #object(): JsonObject {
    const object = new JsonObject();
    const start = this.#at++;
    while (this.#peek() !== CLOSE_BRACE) {
      const key = this.#string();
      this.#at = this.#text.indexOf(":", this.#at) + 1;
      if (object.has(key)) object.repeatedKey ??= key;
      object.set(key, this.value());
    }
    object.text = this.#text.slice(start, ++this.#at);
    return object;
  }
}
