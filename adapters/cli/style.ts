import { printable } from "../../core/base/printable.ts";
import type { Host } from "../host/host.ts";

export type Style = Readonly<Record<"bold" | "dim" | "good" | "warn" | "bad", (text: string) => string>>;

/** Colours for a text report: none unless stdout is a terminal, and none under `NO_COLOR`. */
export function styleFor(host: Host): Style {
  const enabled = host.isTerminal("stdout") && !host.env("NO_COLOR");
  const paint = (code: number) => (text: string) => (enabled ? `\u001b[${code}m${text}\u001b[0m` : text);
  return { bold: paint(1), dim: paint(2), good: paint(32), warn: paint(33), bad: paint(31) };
}

/** Lines with their cells in columns. Colour codes take no width. */
export function columns(rows: readonly (readonly string[])[], indent = "  "): string[] {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [index, cell] of row.entries()) widths[index] = Math.max(widths[index] ?? 0, visibleLength(cell));
  }
  const pad = (cell: string, index: number) => cell + " ".repeat((widths[index] ?? 0) - visibleLength(cell));
  return rows.map((row) => (indent + row.map(pad).join("  ")).trimEnd());
}

function visibleLength(cell: string): number {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: it matches our own colour codes
  return cell.replace(/\u001b\[\d+m/g, "").length;
}

/** A titled list, or no lines if there are no items. */
export function listed(title: string, items: readonly string[]): string[] {
  return items.length === 0 ? [] : [`${title}:`, ...items.map((item) => `  - ${printable(item)}`)];
}

/** Groups of lines with a blank line between them. Empty groups are left out. */
export function paragraphs(groups: readonly (readonly string[])[]): string {
  return `${groups.flatMap((lines) => (lines.length > 0 ? [lines.join("\n")] : [])).join("\n\n")}\n`;
}

/** Lines of at most `width`, broken at spaces. A longer word has a line to itself. */
export function wrapped(text: string, width: number): string[] {
  return text.match(new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S+`, "g")) ?? [];
}
