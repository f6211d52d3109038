import { asText } from "./plain.ts";

// Fixed ranges, not Unicode properties, which differ between runtimes: controls, invisible and direction-changing
// characters, line separators, and halves of surrogate pairs.
const UNPRINTABLE =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it removes
  /[\u0000-\u001f\u007f-\u009f\u00ad\u061c\u200b-\u200f\u2028-\u202e\u2060-\u206f\ud800-\udfff\ufeff\u{e0000}-\u{e007f}]/gu;

/**
 * Someone else's text as one line that cannot move a cursor, reorder a line or hide anything.
 *
 * @example printable("a\u001b[31m") // "a\\u001b[31m"
 */
export function printable(text: string, maxLength = Number.POSITIVE_INFINITY): string {
  const kept = text.length > maxLength ? `${text.slice(0, maxLength).replace(/[\ud800-\udbff]$/, "")}...` : text;
  return kept.replace(UNPRINTABLE, escapeCodeUnits);
}

/** Someone else's value, short, for a message. Only text gets quotation marks. */
export function quoted(value: unknown): string {
  const text = printable(asText(value), 60);
  return typeof value === "string" ? `"${text}"` : text;
}

function escapeCodeUnits(text: string): string {
  let escaped = "";
  for (let index = 0; index < text.length; index++) {
    escaped += `\\u${text.charCodeAt(index).toString(16).padStart(4, "0")}`;
  }
  return escaped;
}

/** `JSON.stringify` with every character outside space to `~` escaped, so that it is safe on any terminal. */
export function asciiJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replace(/[\u007f-\uffff]/g, escapeCodeUnits);
}
