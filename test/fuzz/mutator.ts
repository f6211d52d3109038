import { jsonTokens } from "./oracles.ts";

const FRAGMENTS = [
  ..."{}[]\",:;|\\/-+.=_%$'00112569afeEtTWZxu  \t\n\r\0\x1b\x7f\x85\u00a0\u2028\u202e\u2212\ufeff\uff11é🐼",
  ...["", "", "", "", "00", "99", "\r\n", "--", "\\u0000", "\\u0030", "\\ud83d", "\\n", "null", "NaN", "e-9"],
];
const VALUES = [
  ...'null true false [] {} [null] [[]] {"value":1} {"toString":0} {"__proto__":{}} NaN -Infinity'.split(" "),
  ..."0 -0 1 -1 2 56 56.0 0.1 1e2 100 10000 1e21 1e308 1e999 5e-324 1e-400 9007199254740993".split(" "),
  ...["", " ", "0", "1", "-1", "0x", "0x0", "1e400", "1e-400", "__proto__", "constructor", "\x1b[2J", "\ud800"]
    .concat(["0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", String(2n ** 256n), String(2n ** 256n - 1n)])
    .map((text) => JSON.stringify(text)),
];
const BYTES = [0, 0x0a, 0x0d, 0x22, 0x80, 0x9f, 0xa0, 0xbf, 0xc0, 0xc2, 0xd8, 0xdc, 0xe0, 0xed, 0xef, 0xf0, 0xf4, 0xff];

/** Seeded edits of text, JSON and bytes. */
export class Mutator {
  #state;

  constructor(seed) {
    this.#state = seed;
  }

  below(limit) {
    // A Weyl sequence through MurmurHash3's finalizer.
    this.#state = (this.#state + 0x9e3779b9) | 0;
    let mixed = Math.imul(this.#state ^ (this.#state >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((mixed ^ (mixed >>> 16)) >>> 0) % Math.max(limit, 1);
  }

  pick(items) {
    return items[this.below(items.length)];
  }

  text(original) {
    let text = original;
    do {
      const [at, from] = [this.below(text.length + 1), this.below(text.length)];
      const [removed, added] = this.pick([
        () => [this.below(3), this.pick(FRAGMENTS)],
        () => [this.below(2), this.pick(FRAGMENTS)],
        () => [1, String(this.below(10))],
        () => [this.below(2), text.slice(from, from + this.below(24))],
        () => [this.below(this.below(8) ? 4 : text.length), ""],
      ])();
      text = text.slice(0, at) + added + text.slice(at + removed);
    } while (this.below(3) === 0);
    return text.toWellFormed();
  }

  /** Mostly keeps the syntax sound, so that what reads the values is reached. */
  json(text) {
    const tokens = jsonTokens(text);
    const scalars = tokens.filter(([token]) => !"{}[],:".includes(token));
    if (scalars.length === 0 || this.below(6) === 0) return this.text(text);
    const { 0: token, index } = this.pick(scalars);
    const [before, after] = [text.slice(0, index), text.slice(index + token.length)];
    const keyEdits = [
      () => `${token}:${this.pick(VALUES)},${token}${after}`,
      () => after.replace(/^\s*:\s*(?:"[^"]*"|[^,{[]*),/, ""),
      () => token.replace(/[a-z]/, (letter) => `\\u00${letter.charCodeAt(0).toString(16)}`) + after,
      () => `"${this.text(token.slice(1, -1))}"${after}`,
    ];
    const valueEdits = [
      () => this.pick(VALUES) + after,
      () => this.pick(scalars)[0] + after,
      () => (token[0] === '"' ? `"${this.text(token.slice(1, -1))}"` : this.text(token)) + after,
      () => token.replace(/\d/g, (digit) => (this.below(token.length) < 2 ? this.below(10) : digit)) + after,
    ];
    const edited = before + this.pick(/^\s*:/.test(after) ? keyEdits : valueEdits)();
    return this.below(4) === 0 ? this.json(edited) : edited;
  }

  /** The text as a file in one of the usual encodings, sometimes damaged. */
  file(text) {
    const marked = `\ufeff${text.replace(/^\ufeff/, "")}`;
    const encoding = this.below(8);
    const bytes = encoding < 2 ? Buffer.from(marked, "utf16le") : Buffer.from(encoding === 2 ? marked : text);
    if (encoding === 0) bytes.swap16();
    if (this.below(6) > 0) return bytes;
    const at = this.below(bytes.length);
    for (let offset = this.below(4); offset >= 0; offset--) bytes[at + offset] = this.pick(BYTES);
    return bytes.subarray(0, bytes.length - this.below(2));
  }

  /** Hex with one byte, or one 32-byte word counted from the end, replaced. */
  hex(hex) {
    if (hex.length < 66 || this.below(3) === 0) {
      const at = 2 + 2 * this.below(hex.length / 2 - 1);
      return hex.slice(0, at) + this.below(256).toString(16).padStart(2, "0") + hex.slice(at + 2 * this.below(3));
    }
    const at = hex.length - 64 * (1 + this.below(Math.floor((hex.length - 2) / 64)));
    const word = this.pick([0n, 1n, 2n ** BigInt(this.below(256)), 2n ** 256n - 1n]);
    return hex.slice(0, at) + word.toString(16).padStart(64, "0") + hex.slice(at + 64);
  }
}
