import { MICROS } from "../../wasm/layout.ts";
import { slots } from "../../wasm/module.ts";
import { calendarDays, clockSeconds } from "../base/instant.ts";
import { COLON, DOT, MINUS, PLUS, QUOTE, ZERO } from "../base/json/ascii.ts";
import { bytes, words } from "../base/json/input.ts";
import { isDigit } from "../base/json/scan.ts";

const UPPER_Z = 0x5a;

/** Fresh evidence is nearly all from one day, so the calendar is consulted only when the date's digits change. */
const lastDate = { year: -1, date: -1, seconds: Number.NaN };

/**
 * Reads `2026-10-16T17:00:00`, an optional fraction, `Z` or `+00:00`, and the closing quote, into the field's slots.
 * Returns the offset after the quote, or 0 for any other spelling.
 */
export function readUsualTime(field: number, start: number): number {
  // XOR with the pattern leaves each digit's value, and 0 for each separator.
  const year = words.getInt32(start, true) ^ 0x30303030; // 0000
  const month = words.getInt32(start + 4, true) ^ 0x2d30302d; // -00-
  const day = words.getInt32(start + 8, true) ^ 0x30543030; // 00T0
  const minute = words.getInt32(start + 12, true) ^ 0x30303a30; // 0:00
  const second = (words.getInt32(start + 16, true) & 0xffffff) ^ 0x30303a; // :00
  // Adding 0x76 sets the top bit of a byte over 9, and 0x7f that of a byte over 0.
  const sums =
    (year + 0x76767676) | (month + 0x7f76767f) | (day + 0x767f7676) | (minute + 0x76767f76) | (second + 0x76767f);
  if (((sums | year | month | day | minute | second) & 0x80808080) !== 0) return 0;

  let at = start + 19;
  let micros = 0;
  if (bytes[at] === DOT) {
    let places = 0;
    for (at++; isDigit(bytes[at] as number) && places < 6; places++)
      micros = micros * 10 + ((bytes[at++] as number) - ZERO);
    if (places === 0) return 0;
    for (; places < 6; places++) micros *= 10;
    while (isDigit(bytes[at] as number)) at++;
  }

  let offset = 0;
  const sign = bytes[at++];
  if (sign === PLUS || sign === MINUS) {
    const hours = words.getUint16(at, true) ^ 0x3030;
    const minutes = words.getUint16(at + 3, true) ^ 0x3030;
    if (bytes[at + 2] !== COLON || ((hours | minutes | (hours + 0x7676) | (minutes + 0x7676)) & 0x8080) !== 0) return 0;
    offset = clockSeconds(twoDigits(hours), twoDigits(minutes), 0);
    at += 5;
  } else if (sign !== UPPER_Z) return 0;
  if (bytes[at] !== QUOTE) return 0;

  const date = (month << 8) | (day & 0xffff);
  if (year !== lastDate.year || date !== lastDate.date) {
    const days = calendarDays(twoDigits(year) * 100 + twoDigits(year >> 16), twoDigits(month >> 8), twoDigits(day));
    lastDate.year = year;
    lastDate.date = date;
    lastDate.seconds = days * 86_400;
  }
  const time = clockSeconds((day >> 24) * 10 + (minute & 0xff), twoDigits(minute >> 16), twoDigits(second >> 8));
  slots[field] = lastDate.seconds + time + (sign === MINUS ? offset : -offset);
  slots[field + MICROS] = micros;
  return at + 1;
}

/** The number in a word's two lowest bytes. */
function twoDigits(word: number): number {
  return (word & 0xff) * 10 + ((word >> 8) & 0xff);
}
