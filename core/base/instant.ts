import { ConfigError } from "./errors.ts";
import { asText } from "./plain.ts";
import { quoted } from "./printable.ts";

/** A moment in Unix time. Two parts, because a double cannot count microseconds up to the year 9999. */
export interface Instant {
  readonly seconds: number;
  readonly micros: number;
}

/** A clock as callers give it: a timestamp with a zone, a Date, or Unix milliseconds. */
export type Time = string | Date | number;

const DATE = String.raw`(\d{4})(?<dash>-?)(?:(\d\d)\k<dash>(\d\d)|W(\d\d)(?:\k<dash>(\d))?)`;
const TIME = String.raw`(\d\d)(?:(?<colon>:?)(\d\d)(?:\k<colon>(\d\d)(?:[.,](\d+))?)?)?`;
const ZONE = String.raw`(?:[Zz]|([+-])(\d\d)(?:(?<zoneColon>:?)(\d\d)(?:\k<zoneColon>(\d\d))?)?)`;
const TIMESTAMP = new RegExp(`^${DATE}[Tt ]${TIME} ?${ZONE}$`);

export const SECONDS_A_DAY = 86_400;
const FIRST_SECOND = -62_135_596_800;
/** Of the year 9999. */
export const LAST_SECOND = 253_402_300_799;

/**
 * Reads an ISO 8601 timestamp with a zone, in the one grammar that docs/packet.md gives. Anything else is null.
 *
 * @example parseInstant("1970-01-01T00:00:01.5Z") // { seconds: 1, micros: 500000 }
 */
export function parseInstant(text: string): Instant | null {
  const match = TIMESTAMP.exec(text);
  if (match === null) return null;
  const [, year, , month, day, week, weekday = "1", hour, , minute, second, fraction = "", sign] = match;
  const days =
    week === undefined
      ? calendarDays(Number(year), Number(month), Number(day))
      : weekDays(Number(year), Number(week), Number(weekday));
  const time = clockSeconds(Number(hour), Number(minute ?? 0), Number(second ?? 0));
  const offset = clockSeconds(Number(match[13] ?? 0), Number(match[15] ?? 0), Number(match[16] ?? 0));
  const seconds = days * SECONDS_A_DAY + time + (sign === "-" ? offset : -offset);
  return Number.isNaN(seconds) ? null : { seconds, micros: Number(fraction.slice(0, 6).padEnd(6, "0")) };
}

/** Days since 1970-01-01, or NaN if there is no such date. */
export function calendarDays(year: number, month: number, day: number): number {
  if (year < 1 || month < 1 || month > 12 || day < 1 || day > daysInMonth(year, month)) return Number.NaN;
  // Years that start in March put the leap day last.
  const marchYear = month > 2 ? year : year - 1;
  const dayOfYear = (((153 * (month > 2 ? month - 3 : month + 9) + 2) / 5) | 0) + day - 1;
  return marchYear * 365 + (marchYear >> 2) - ((marchYear / 100) | 0) + ((marchYear / 400) | 0) + dayOfYear - 719_468;
}

/** Seconds since midnight, or NaN if there is no such time of day. */
export function clockSeconds(hour: number, minute: number, second: number): number {
  return hour > 23 || minute > 59 || second > 59 ? Number.NaN : hour * 3600 + minute * 60 + second;
}

function daysInMonth(year: number, month: number): number {
  if (month === 2) return year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0) ? 29 : 28;
  return month === 4 || month === 6 || month === 9 || month === 11 ? 30 : 31;
}

function weekDays(year: number, week: number, weekday: number): number {
  const days = firstMonday(year) + (week - 1) * 7 + weekday - 1;
  const exists = week >= 1 && weekday >= 1 && weekday <= 7 && days < firstMonday(year + 1);
  return exists && days * SECONDS_A_DAY <= LAST_SECOND ? days : Number.NaN;
}

/** Week 1 is the one that holds 4 January. Day 0 was a Thursday. */
function firstMonday(year: number): number {
  const fourth = calendarDays(year, 1, 4);
  return fourth - ((((fourth + 3) % 7) + 7) % 7);
}

/** Throws a ConfigError, naming `option`, if `time` is no time in the years 1 to 9999. */
export function toInstant(time: Time, option = "now"): Instant {
  const value = time instanceof Date ? time.getTime() : time;
  const instant = typeof value === "number" ? instantOfMillis(value) : parseInstant(asText(value));
  if (instant !== null && instant.seconds >= FIRST_SECOND && instant.seconds <= LAST_SECOND) return instant;
  throw new ConfigError(
    `${option} must be a timestamp with a zone, such as 2026-10-16T17:00:00Z, not ${quoted(value)}`,
  );
}

export function instantOfMillis(millis: number): Instant {
  const seconds = Math.floor(millis / 1000);
  return { seconds, micros: Math.floor((millis - seconds * 1000) * 1000) };
}

/** Rounds down. */
export function toMillis({ seconds, micros }: Instant): number {
  return seconds * 1000 + Math.floor(micros / 1000);
}

/** UTC, to the microsecond: `2026-10-16T17:00:00.000000Z`. */
export function formatInstant({ seconds, micros }: Instant): string {
  return `${new Date(seconds * 1000).toISOString().slice(0, -4)}${String(micros).padStart(6, "0")}Z`;
}

/** Negative, zero or positive, as `a` is before, at or after `b`. */
export function compareInstants(a: Instant, b: Instant): number {
  return a.seconds - b.seconds || a.micros - b.micros;
}

export function secondsBetween(from: Instant, to: Instant): number {
  return ((to.seconds - from.seconds) * 1e6 + (to.micros - from.micros)) / 1e6;
}

/** `seconds` may have a fraction, which counts to the microsecond. */
export function addSeconds(instant: Instant, seconds: number): Instant {
  const micros = instant.micros + Math.round(seconds * 1e6);
  const carry = Math.floor(micros / 1e6);
  return { seconds: instant.seconds + carry, micros: micros - carry * 1e6 };
}
