// One reader for each type of field. Each takes the offset of a value, puts in the field's slot what the WASM module
// needs (NaN for a wrong type), and returns the offset after it. The usual spelling is read in place; any other
// goes through the general scanner.
import { CHAIN_ID, EVIDENCE_IDS, MICROS, TOKEN_ADDRESS } from "../../wasm/layout.ts";
import { slots } from "../../wasm/module.ts";
import { isAddress } from "../base/address.ts";
import { parseInstant } from "../base/instant.ts";
import {
  CLOSE_BRACKET,
  COMMA,
  DOT,
  LOWER_E,
  MINUS,
  OPEN_BRACKET,
  QUOTE,
  SPACE,
  WORD_FALS,
  WORD_TRUE,
  ZERO,
} from "../base/json/ascii.ts";
import { bytes, textBetween, words } from "../base/json/input.ts";
import {
  isDigit,
  isHexWord,
  skipNumber,
  skipPlain,
  skipSpace,
  skipString,
  skipValue,
  stringBetween,
} from "../base/json/scan.ts";
import { readUsualTime } from "./usual-time.ts";

const MAX_PLAIN_IDS = 64;
const ADDRESS_OPENING = 0x783022; // "0x with its quote
// Each part fits 32 bits, and a double holds all 15 digits exactly, so one division rounds as `Number` would.
const MAX_WHOLE_DIGITS = 9;
const MAX_PLACES = 6;
/** By the length of the fraction with its point. */
const SCALES = Float64Array.of(1, 1, 10, 100, 1e3, 1e4, 1e5, 1e6);
// Python's idea of white space, which is not JavaScript's.
// biome-ignore lint/suspicious/noControlCharactersInRegex: some of it is control characters
const BLANK = /^[\t-\r\x1c-\x20\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]*$/;

/** Where the ids' characters start and end, if all of them can be printed as they stand. Otherwise `count` is 0. */
export const plainIds = { count: 0, bounds: new Int32Array(MAX_PLAIN_IDS * 2) };

function readWrongType(field: number, start: number): number {
  slots[field] = Number.NaN;
  return skipValue(start, 1);
}

export function readFlag(field: number, start: number): number {
  const word = words.getInt32(start, true);
  if (word === WORD_TRUE) {
    slots[field] = 1;
    return start + 4;
  }
  if (word !== WORD_FALS || bytes[start + 4] !== LOWER_E) return readWrongType(field, start);
  slots[field] = 0;
  return start + 5;
}

export function readNumber(field: number, start: number): number {
  let at = start;
  let whole = 0;
  let digit = (bytes[at] as number) - ZERO;
  for (; digit >>> 0 < 10; digit = (bytes[++at] as number) - ZERO) whole = (Math.imul(whole, 10) + digit) | 0;
  const point = at;
  let fraction = 0;
  if (digit === DOT - ZERO) {
    digit = (bytes[++at] as number) - ZERO;
    for (; digit >>> 0 < 10; digit = (bytes[++at] as number) - ZERO) fraction = (Math.imul(fraction, 10) + digit) | 0;
  }
  const places = at - point - 1;
  const isShort = point - start <= MAX_WHOLE_DIGITS && places <= MAX_PLACES;
  const isWellFormed = point > start && places !== 0 && (bytes[start] !== ZERO || point === start + 1);
  if (!isShort || !isWellFormed || ((digit + ZERO) | 0x20) === LOWER_E) return readUnusualNumber(field, start);
  const scale = SCALES[at - point] as number;
  slots[field] = (whole * scale + fraction) / scale;
  return at;
}

function readUnusualNumber(field: number, start: number): number {
  if (!isDigit(bytes[bytes[start] === MINUS ? start + 1 : start] as number)) return readWrongType(field, start);
  const end = skipNumber(start);
  slots[field] = Number(textBetween(start, end));
  return end;
}

export function readChain(start: number): number {
  const end = readNumber(CHAIN_ID, start);
  for (let at = start; at < end; at++) {
    if (!isDigit(bytes[at] as number)) slots[CHAIN_ID] = Number.NaN;
  }
  return end;
}

export function readAddress(start: number): number {
  let isUsual = (words.getInt32(start, true) & 0xffffff) === ADDRESS_OPENING && bytes[start + 43] === QUOTE;
  for (let at = start + 3; isUsual && at < start + 43; at += 4) isUsual = isHexWord(words.getInt32(at, true));
  if (isUsual) {
    slots[TOKEN_ADDRESS] = 1;
    return start + 44;
  }
  if (bytes[start] !== QUOTE) return readWrongType(TOKEN_ADDRESS, start);
  const end = skipString(start);
  slots[TOKEN_ADDRESS] = isAddress(stringBetween(start, end)) ? 1 : Number.NaN;
  return end;
}

export function readTime(field: number, start: number): number {
  if (bytes[start] !== QUOTE) return readWrongType(field, start);
  const usualEnd = readUsualTime(field, start + 1);
  if (usualEnd > 0) return usualEnd;
  const end = skipString(start);
  const instant = parseInstant(stringBetween(start, end));
  slots[field] = instant?.seconds ?? Number.NaN;
  slots[field + MICROS] = instant?.micros ?? 0;
  return end;
}

export function readIds(start: number): number {
  if (bytes[start] !== OPEN_BRACKET) return readWrongType(EVIDENCE_IDS, start);
  let at = start;
  for (let count = 0; count < MAX_PLAIN_IDS; ) {
    const first = skipSpace(at + 1) + 1;
    if (bytes[first - 1] !== QUOTE || bytes[first] === SPACE) break;
    const end = skipPlain(first);
    if (end === first || bytes[end] !== QUOTE) break;
    plainIds.bounds[count * 2] = first;
    plainIds.bounds[count++ * 2 + 1] = end;
    at = skipSpace(end + 1);
    if (bytes[at] === CLOSE_BRACKET) {
      plainIds.count = count;
      slots[EVIDENCE_IDS] = 1;
      return at + 1;
    }
    if (bytes[at] !== COMMA) break;
  }
  const end = skipValue(start, 1);
  plainIds.count = 0;
  slots[EVIDENCE_IDS] = idsBetween(start, end).length > 0 ? 1 : Number.NaN;
  return end;
}

/** The ids of a list that has been scanned; none if any item is blank or no string. */
export function idsBetween(start: number, end: number): string[] {
  const ids: string[] = [];
  for (let at = start; at < end - 1; ) {
    const first = skipSpace(at + 1);
    if (bytes[first] !== QUOTE) return [];
    const after = skipString(first);
    const id = stringBetween(first, after);
    if (BLANK.test(id)) return [];
    ids.push(id);
    at = skipSpace(after);
  }
  return ids;
}
