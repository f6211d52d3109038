import { asciiJson, printable } from "../../core/base/printable.ts";
import type { Arguments } from "../cli/arguments.ts";
import { wantsText } from "../cli/options.ts";
import { print, printJson, say } from "../cli/output.ts";
import { columns } from "../cli/style.ts";
import type { Host } from "../host/host.ts";

type Result = { transactions: readonly unknown[]; [field: string]: unknown };

export function printResult(args: Arguments, host: Host, result: object): void {
  if (wantsText(args)) print(host, `${columns(rowsOf(result), "").join("\n")}\n`);
  else printJson(host, result);
}

/** Prints the result of a command that takes steps, and says so if they were only listed. */
export function report(args: Arguments, host: Host, result: Result): void {
  printResult(args, host, result);
  if (!args.has("broadcast") && result.transactions.length > 0) {
    say(host, "This was a dry run, and nothing was signed. Add --broadcast to send it.");
  }
}

/** Prints one line of the agent's log. */
export function reportEvent(args: Arguments, host: Host, event: { time: string; event: string }): void {
  const { time, event: name, ...details } = event;
  print(host, `${wantsText(args) ? `${time} ${name} ${inline(details)}`.trimEnd() : asciiJson(event)}\n`);
}

export function formatTime(seconds: number): string {
  return new Date(seconds * 1000).toISOString().replace(".000", "");
}

function rowsOf(result: object): string[][] {
  return Object.entries(result).flatMap(([name, value]) =>
    (Array.isArray(value) ? value : [value]).map((item, index) => [index === 0 ? name : "", inline(item)]),
  );
}

function inline(value: unknown): string {
  if (value === null || value === undefined) return "-";
  if (Array.isArray(value)) return `[${value.map(inline).join("; ")}]`;
  if (typeof value !== "object") return printable(String(value));
  const present = Object.entries(value).filter(([, item]) => item !== null && item !== undefined);
  const word = (item: unknown) => (typeof item === "string" && /\s/.test(item) ? `"${inline(item)}"` : inline(item));
  return present.map(([name, item]) => `${name}=${word(item)}`).join(" ");
}
