// JSON's grammar (RFC 8259), plus Python's NaN and Infinity, over the loaded input. Each function takes the offset
// where something starts, returns the offset after it, and throws an InputError if it is not there.
import { sequenceLength } from "../utf8.ts";
import {
  BACKSLASH,
  CARRIAGE_RETURN,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COLON,
  COMMA,
  DOT,
  LINE_FEED,
  LOWER_E,
  MINUS,
  OPEN_BRACE,
  OPEN_BRACKET,
  PLUS,
  QUOTE,
  SPACE,
  TAB,
  WORD_FALS,
  WORD_NULL,
  WORD_TRUE,
  ZERO,
} from "./ascii.ts";
import { syntaxError, tooDeep } from "./diagnose.ts";
import { bytes, loaded, MAX_DEPTH, textBetween, words } from "./input.ts";

const SIMPLE_ESCAPES = Array.from('"\\/bfnrt', (letter) => letter.charCodeAt(0));
const LOWER_U = 0x75;

/** The bracket that closes each open level. A stack of our own, so that depth cannot exhaust the runtime's. */
const closers = new Uint8Array(MAX_DEPTH);

export function skipSpace(start: number): number {
  let at = start;
  for (let byte = bytes[at] as number; byte <= SPACE; byte = bytes[++at] as number) {
    if (byte !== SPACE && byte !== LINE_FEED && byte !== CARRIAGE_RETURN && byte !== TAB) break;
  }
  return at;
}

/** Skips plain characters: space to `~`, less the quote and the backslash. They read and print as themselves. */
export function skipPlain(start: number): number {
  for (let at = start; ; at += 4) {
    const word = words.getInt32(at, true);
    // Each term sets a byte's top bit: below space, above "~", a quote, a backslash. A borrow or carry
    // comes only from such a byte and moves upwards, so the lowest bit set is always a true one.
    const stops =
      ((word - 0x20202020) |
        (word + 0x01010101) |
        ((word ^ 0x22222222) - 0x01010101) |
        ((word ^ 0x5c5c5c5c) - 0x01010101)) &
      0x80808080;
    if (stops !== 0) return at + ((31 - Math.clz32(stops & -stops)) >> 3);
  }
}

/** `start` is at the opening quote. */
export function skipString(start: number): number {
  let at = skipPlain(start + 1);
  while (bytes[at] !== QUOTE) at = skipPlain(skipSpecial(at));
  return at + 1;
}

function skipSpecial(at: number): number {
  const byte = bytes[at] as number;
  if (byte === BACKSLASH) return skipEscape(at);
  const length = byte > 0x7f ? sequenceLength(bytes, at) : byte === 0x7f ? 1 : 0;
  if (length === 0) throw syntaxError(at, "character");
  return at + length;
}

function skipEscape(at: number): number {
  if (bytes[at + 1] === LOWER_U && isHexWord(words.getInt32(at + 2, true))) return at + 6;
  if (SIMPLE_ESCAPES.includes(bytes[at + 1] as number)) return at + 2;
  throw syntaxError(at, "escape");
}

/** Whether four bytes are all hex digits. Adding 0x80 − n to a 7-bit byte sets its top bit when it is n or more. */
export function isHexWord(word: number): boolean {
  const lower = word | 0x20202020;
  const digits = (word + 0x50505050) & ~(word + 0x46464646);
  const letters = (lower + 0x1f1f1f1f) & ~(lower + 0x19191919);
  return ((~(digits | letters) | word) & 0x80808080) === 0;
}

/** The value of a string that has been scanned, given with its quotes. */
export function stringBetween(start: number, end: number): string {
  const content = textBetween(start + 1, end - 1);
  return content.includes("\\") ? JSON.parse(`"${content}"`) : content;
}

export function isDigit(byte: number): boolean {
  return (byte - ZERO) >>> 0 < 10;
}

export function skipNumber(start: number): number {
  let at = bytes[start] === MINUS ? start + 1 : start;
  at = bytes[at] === ZERO ? at + 1 : skipDigits(at);
  if (bytes[at] === DOT) at = skipDigits(at + 1);
  if (((bytes[at] as number) | 0x20) !== LOWER_E) return at;
  return skipDigits(bytes[at + 1] === PLUS || bytes[at + 1] === MINUS ? at + 2 : at + 1);
}

function skipDigits(start: number): number {
  let at = start;
  while (isDigit(bytes[at] as number)) at++;
  if (at === start) throw syntaxError(at, "digit");
  return at;
}

function skipScalar(at: number): number {
  const byte = bytes[at] as number;
  if (byte === QUOTE) return skipString(at);
  if (isDigit(byte) || (byte === MINUS && isDigit(bytes[at + 1] as number))) return skipNumber(at);
  const word = words.getInt32(at, true);
  if (word === WORD_TRUE || word === WORD_NULL) return at + 4;
  if (word === WORD_FALS && bytes[at + 4] === LOWER_E) return at + 5;
  for (const name of ["NaN", "Infinity", "-Infinity"]) {
    if (isSpelled(name, at)) return at + name.length;
  }
  throw syntaxError(at, "value");
}

function isSpelled(name: string, at: number): boolean {
  for (let index = 0; index < name.length; index++) {
    if (bytes[at + index] !== name.charCodeAt(index)) return false;
  }
  return true;
}

/** From the end of a key to the start of its value. */
export function skipColon(start: number): number {
  const at = skipSpace(start);
  if (bytes[at] !== COLON) throw syntaxError(at, "colon");
  return skipSpace(at + 1);
}

function skipKey(at: number): number {
  if (bytes[at] !== QUOTE) throw syntaxError(at, "key");
  return skipColon(skipString(at));
}

/** Skips any value that sits inside `outerDepth` open brackets. */
export function skipValue(start: number, outerDepth: number): number {
  let depth = outerDepth;
  let at = start;
  for (;;) {
    const byte = bytes[at];
    if (byte === OPEN_BRACE || byte === OPEN_BRACKET) {
      if (depth === MAX_DEPTH) throw tooDeep(at);
      const closer = byte === OPEN_BRACE ? CLOSE_BRACE : CLOSE_BRACKET;
      at = skipSpace(at + 1);
      if (bytes[at] !== closer) {
        closers[depth++] = closer;
        if (closer === CLOSE_BRACE) at = skipKey(at);
        continue;
      }
      at++;
    } else {
      at = skipScalar(at);
    }
    // A value has ended: close every level that ends with it, then move to the next value.
    for (; depth > outerDepth; depth--, at++) {
      at = skipSpace(at);
      if (bytes[at] !== closers[depth - 1]) break;
    }
    if (depth === outerDepth) return at;
    const inObject = closers[depth - 1] === CLOSE_BRACE;
    if (bytes[at] !== COMMA) throw syntaxError(at, inObject ? "object end" : "list end");
    at = inObject ? skipKey(skipSpace(at + 1)) : skipSpace(at + 1);
  }
}

export function expectEnd(start: number): void {
  const at = skipSpace(start);
  if (at !== loaded.length) throw syntaxError(at, "end");
}
