import { spelled } from "./arguments.ts";
import type { Command, Program } from "./command.ts";
import { paragraphs, wrapped } from "./style.ts";

const WIDTH = 100;

export function programHelp({ name, summary, commands, bare }: Program): string {
  const rows = Object.entries(commands).map(([command, entry]): Row => [command, entry.summary]);
  return page([
    wrap(summary),
    `Usage: ${name} COMMAND [options]${bare ? `\n       ${name} [options]` : ""}`,
    `Commands:\n${table(rows)}`,
    ...(bare ? [`Options with no command:\n${table(optionRows(bare))}`, ...(bare.notes ?? []).map(note)] : []),
    `"${name} COMMAND --help" describes a command; "${name} --version" prints the version.`,
  ]);
}

export function commandHelp(invocation: string, summary: string, command: Command): string {
  const required = Object.entries(command.options).filter(([, option]) => option.required);
  const words = [invocation, ...(command.operands ?? []), ...required.map(([name, option]) => spelled(name, option))];
  return page([
    wrap(summary),
    `Usage: ${words.join(" ")} [options]`,
    `Options:\n${table(optionRows(command))}`,
    ...(command.notes ?? []).map(note),
  ]);
}

type Row = readonly [term: string, meaning: string];

function optionRows(command: Command): Row[] {
  return Object.entries(command.options).map(([name, option]) => [
    spelled(name, option),
    option.env === undefined ? option.help : `${option.help} (variable ${option.env})`,
  ]);
}

function table(rows: readonly Row[]): string {
  const column = Math.min(Math.max(...rows.map(([term]) => term.length)), 28) + 4;
  const lead = (term: string) =>
    term.length + 4 > column ? `  ${term}\n${" ".repeat(column)}` : `  ${term}`.padEnd(column);
  return rows.map(([term, meaning]) => lead(term) + wrap(meaning, column)).join("\n");
}

/** A note with line breaks of its own, such as an example, is left as it is. */
function note(text: string): string {
  return text.includes("\n") ? text : wrap(text);
}

function wrap(text: string, indent = 0): string {
  return wrapped(text, WIDTH - indent).join(`\n${" ".repeat(indent)}`);
}

function page(parts: readonly string[]): string {
  return paragraphs(parts.map((part) => [part]));
}
