import { bytes, words } from "../base/json/input.ts";
import { FIELDS } from "./fields.ts";

// With its closing quote every key has 9 to 23 bytes, so three overlapping words of eight cover it. They are read
// as doubles, the only 64-bit values that compare without allocating; ASCII never spells a NaN or a zero.
const spellings = new Float64Array(FIELDS.length * 3);
const lastWordOffsets = new Uint8Array(FIELDS.length);
const candidates = new Uint8Array(256);

/** These two letters tell all 18 keys apart. */
function bucket(first: number, sixth: number): number {
  return (first * 8 + sixth) & 0xff;
}

for (const [field, name] of FIELDS.entries()) {
  const key = new DataView(Uint8Array.from(`${name}"`, (letter) => letter.charCodeAt(0)).buffer);
  const last = key.byteLength - 8;
  for (const [index, offset] of [0, last >> 1, last].entries())
    spellings[field * 3 + index] = key.getFloat64(offset, true);
  lastWordOffsets[field] = last;
  candidates[bucket(key.getUint8(0), key.getUint8(5))] = field;
}

/** The field whose name, unescaped and followed by a quote, starts at `at`; or -1. */
export function matchKey(at: number): number {
  const field = candidates[bucket(bytes[at] as number, bytes[at + 5] as number)] as number;
  const last = lastWordOffsets[field] as number;
  const matches =
    words.getFloat64(at, true) === spellings[field * 3] &&
    words.getFloat64(at + (last >> 1), true) === spellings[field * 3 + 1] &&
    words.getFloat64(at + last, true) === spellings[field * 3 + 2];
  return matches ? field : -1;
}

/** The length of a field's name with its closing quote. */
export function keyLength(field: number): number {
  return (lastWordOffsets[field] as number) + 8;
}
