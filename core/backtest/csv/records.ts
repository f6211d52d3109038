// Finds a CSV file's header and separator, and hands over each record below it.

import Papa from "papaparse";
import { MAX_INPUT_BYTES } from "../../base/json/input.ts";
import { counted } from "../../base/words.ts";
import { type Column, columnNamed, OUTCOME_COLUMNS } from "../columns.ts";
import { fault, type StructuralFault } from "../faults.ts";
import { LineDecoder } from "./text.ts";

export interface Header {
  readonly separator: string;
  /** Where each known column stands. */
  readonly columns: ReadonlyMap<Column, number>;
  readonly cells: readonly string[];
}

export type RecordHandler = (cells: readonly string[], row: number) => void;

const SEPARATORS = [",", ";", "\t", "|"];
const MAX_TITLE_LINES = 100;
/** Fewer known names than this may be a title's words. */
const MIN_HEADINGS = 3;
const NO_HEADER = `The input is neither JSON Lines nor CSV with a header row that names ${OUTCOME_COLUMNS.join(", ")} and a packet's fields`;
const OPEN_QUOTE = "a quoted cell is not closed, or has a quote inside it that is not doubled";

/** Papa Parse's own streams are asynchronous, so its core parser is given whole lines, and keeps no state. */
function parse(text: string, delimiter: string, isPartial: boolean): Papa.ParseResult<string[]> {
  return new Papa.Parser({ delimiter, newline: "\n" }).parse(text, 0, isPartial);
}

export class RecordSplitter {
  /** Whether a fault has left the rest of the file without meaning. */
  hasGivenUp = false;
  readonly #decoder = new LineDecoder();
  readonly #faults: StructuralFault[];
  readonly #onHeader: (header: Header) => RecordHandler;
  #table: { header: Header; onRecord: RecordHandler; firstWidth?: number } | undefined;
  #text = "";
  #row = 0;

  constructor(faults: StructuralFault[], onHeader: (header: Header) => RecordHandler) {
    this.#faults = faults;
    this.#onHeader = onHeader;
  }

  push(piece: Uint8Array): void {
    this.#read(this.#decoder.push(piece));
    if (this.#text.length + this.#decoder.unfinishedBytes <= MAX_INPUT_BYTES) return;
    this.#giveUp(this.#row + 1, `it is over the limit of 1 MiB${this.#text === "" ? "" : `; perhaps ${OPEN_QUOTE}`}`);
  }

  end(): void {
    this.#read(this.#decoder.end());
    if (this.#table === undefined) this.#giveUp(null, NO_HEADER);
    else if (this.#text !== "") this.#giveUp(this.#row + 1, OPEN_QUOTE);
  }

  #read(lines: string): void {
    this.#text += lines;
    while (this.#table === undefined && this.#text !== "" && !this.hasGivenUp) this.#tryHeader();
    if (this.#table === undefined || this.hasGivenUp) return;
    const { data, errors, meta } = parse(this.#text, this.#table.header.separator, true);
    this.#text = this.#text.slice(meta.cursor);
    for (const cells of data.slice(0, errors[0]?.row)) this.#handOver(cells, ++this.#row);
    if (errors.length > 0) this.#giveUp(this.#row + 1, OPEN_QUOTE);
  }

  #tryHeader(): void {
    const end = this.#text.indexOf("\n");
    const line = this.#text.slice(0, end);
    this.#text = this.#text.slice(end + 1);
    this.#row++;
    for (const separator of SEPARATORS) {
      const cells = parse(line, separator, false).data[0] ?? [];
      const names = cells.map((cell) => columnNamed(cell.replaceAll('"', "")));
      if (names.filter(Boolean).length < MIN_HEADINGS) continue;
      const header = { separator, cells, columns: this.#columnsOf(names) };
      if (!this.hasGivenUp) this.#table = { header, onRecord: this.#onHeader(header) };
      return;
    }
    if (this.#row > MAX_TITLE_LINES) this.#giveUp(null, NO_HEADER);
  }

  #columnsOf(names: readonly (Column | undefined)[]): Map<Column, number> {
    const columns = new Map<Column, number>();
    const refuse = (column: Column, problem: string) => {
      this.#faults.push(fault("E_EVIDENCE_SCHEMA_MISMATCH", this.#row, column, problem));
      this.hasGivenUp = true;
    };
    for (const [index, column] of names.entries()) {
      if (column === undefined) continue;
      if (columns.has(column)) refuse(column, "the header has it twice; keep one");
      columns.set(column, index);
    }
    for (const column of OUTCOME_COLUMNS) if (!columns.has(column)) refuse(column, "the header has no such column");
    return columns;
  }

  #handOver(cells: readonly string[], row: number): void {
    const table = this.#table;
    if (table === undefined || cells.every(isBlank)) return;
    const headings = table.header.cells;
    // Exports that were joined end to end repeat their header.
    if (cells.every((cell, index) => cell.trim() === headings[index]?.trim()) && cells.length === headings.length)
      return;
    table.firstWidth ??= cells.length;
    // Some programs end every row with a separator. One row longer than the rest has had its cells shifted.
    const isPadded = cells.length === table.firstWidth && cells.slice(headings.length).every(isBlank);
    const fits = cells.length > headings.length ? isPadded : headings.slice(cells.length).every(isUnread);
    if (fits) {
      table.onRecord(cells, row);
      return;
    }
    const advice = cells.length > headings.length ? "; a cell that holds the separator needs quotes" : "";
    const problem = `it has ${counted(cells.length, "cell")}, and the header has ${headings.length}${advice}`;
    this.#faults.push(fault("E_EVIDENCE_SCHEMA_MISMATCH", row, null, problem));
  }

  #giveUp(row: number | null, problem: string): void {
    if (!this.hasGivenUp) this.#faults.push(fault("E_EVIDENCE_SCHEMA_MISMATCH", row, null, problem));
    this.hasGivenUp = true;
  }
}

function isBlank(cell: string): boolean {
  return cell.trim() === "";
}

function isUnread(heading: string): boolean {
  return columnNamed(heading) === undefined;
}
