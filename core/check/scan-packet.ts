import { CHAIN_ID, FINALIZED, LIQUIDITY, TOKEN_ADDRESS, TOP_TEN } from "../../wasm/layout.ts";
import { BACKSLASH, CLOSE_BRACE, COLON, COMMA, OPEN_BRACE, QUOTE, SPACE } from "../base/json/ascii.ts";
import { repeatedKey, syntaxError } from "../base/json/diagnose.ts";
import { bytes, words } from "../base/json/input.ts";
import { expectEnd, skipColon, skipPlain, skipSpace, skipString, skipValue, stringBetween } from "../base/json/scan.ts";
import { FIELDS, type Field } from "./fields.ts";
import { keyLength, matchKey } from "./keys.ts";
import { readAddress, readChain, readFlag, readIds, readNumber, readTime } from "./values.ts";

const LOWER_N = 0x6e;
const COMMA_QUOTE = COMMA | (QUOTE << 8);

/** The last packet scanned. No object is built: values go to the WASM module's slots, and their places here. */
export const scanned = {
  /** A bit for each field that is there and not null. */
  present: 0,
  presentCount: 0,
  starts: new Int32Array(FIELDS.length),
  ends: new Int32Array(FIELDS.length),
};

/** One pass over the loaded input. Returns false for JSON that is no object; throws an InputError for what is no JSON. */
export function scanPacket(): boolean {
  let at = skipSpace(0);
  if (bytes[at] !== OPEN_BRACE) {
    expectEnd(skipValue(at, 0));
    return false;
  }
  const { starts, ends } = scanned;
  let seen = 0;
  let present = 0;
  let presentCount = 0;
  at = skipSpace(at + 1);
  for (let more = bytes[at] !== CLOSE_BRACE; more; ) {
    const keyStart = at;
    if (bytes[at] !== QUOTE) throw syntaxError(at, "key");
    let field = matchKey(at + 1);
    if (field >= 0) {
      at += 1 + keyLength(field);
    } else {
      at = skipString(keyStart);
      field = escapedField(keyStart, at);
    }
    // Most packets have no space to skip, and testing for that first is measurably faster.
    at = bytes[at] === COLON && (bytes[at + 1] as number) > SPACE ? at + 1 : skipColon(at);
    if (field < 0) {
      at = skipValue(at, 1);
    } else {
      if ((seen >> field) & 1) throw repeatedKey(FIELDS[field] as Field, keyStart);
      seen |= 1 << field;
      if (bytes[at] !== LOWER_N) {
        present |= 1 << field;
        presentCount++;
      }
      starts[field] = at;
      at = readField(field, at);
      ends[field] = at;
    }
    if (words.getUint16(at, true) === COMMA_QUOTE) {
      at++;
      continue;
    }
    at = skipSpace(at);
    more = bytes[at] === COMMA;
    if (more) at = skipSpace(at + 1);
  }
  if (bytes[at] !== CLOSE_BRACE) throw syntaxError(at, "object end");
  expectEnd(at + 1);
  scanned.present = present;
  scanned.presentCount = presentCount;
  return true;
}

/** `"fin\u0061lized"` is the key `finalized` too. */
function escapedField(start: number, end: number): number {
  return bytes[skipPlain(start + 1)] === BACKSLASH ? FIELDS.indexOf(stringBetween(start, end) as Field) : -1;
}

function readField(field: number, at: number): number {
  if (field >= LIQUIDITY) {
    if (field <= TOP_TEN) return readNumber(field, at);
    return field <= FINALIZED ? readFlag(field, at) : readTime(field, at);
  }
  if (field === TOKEN_ADDRESS) return readAddress(at);
  return field === CHAIN_ID ? readChain(at) : readIds(at);
}
