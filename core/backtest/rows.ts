// Turns one JSON object into a row of the ledger. The checker scans and judges it; nothing here knows a rule.
import * as slot from "../../wasm/layout.ts";
import { slots } from "../../wasm/module.ts";
import { formatDecimal } from "../base/decimal.ts";
import { compareInstants, formatInstant, type Instant } from "../base/instant.ts";
import { QUOTE } from "../base/json/ascii.ts";
import { bytes, loaded, loadInput, textBetween } from "../base/json/input.ts";
import { InputError } from "../base/json/input-error.ts";
import { expectEnd, skipSpace, skipValue } from "../base/json/scan.ts";
import { printable } from "../base/printable.ts";
import { decodeUtf8 } from "../base/utf8.ts";
import { FIELDS, type Field, TIME_FIELDS } from "../check/fields.ts";
import { judge } from "../check/judge.ts";
import type { EvidenceLimits } from "../check/limits.ts";
import { scanned, scanPacket } from "../check/scan-packet.ts";
import { idsBetween } from "../check/values.ts";
import { fault, type StructuralFault } from "./faults.ts";
import { costRoundedUp, type Kept, kept, payoutRoundedDown } from "./money.ts";
import { type Complain, type Outcome, readOutcome, type WrittenOutcome } from "./outcome.ts";
import { RowHashes } from "./row-hashes.ts";

/** All that is kept of a row. It is flat, because there may be a million. */
export interface Row {
  readonly number: number;
  /** In lower case. Empty if the row names none. */
  readonly token: string;
  readonly decidedSeconds: number;
  readonly decidedMicros: number;
  readonly resolvedSeconds: number;
  readonly resolvedMicros: number;
  /** The checker's mask of failed rules, 0 for RESEARCH; or null if a repeated key kept it from reading the packet. */
  readonly failed: number | null;
  /** Null if the order, a tax or the impact is no valid number, so that nobody can enter. */
  readonly cost: Kept | null;
  readonly payout: Kept;
  /** Its place among the rows as they were read, from 0, which is also that of its hash. */
  readonly index: number;
  /** What orders rows that name no token. */
  readonly tieBreak: string;
}

interface RowSettings {
  readonly limits: EvidenceLimits;
  readonly feeBps: number;
  readonly sha256Hex: (text: string) => string;
}

/** A column's values that are there, but that the checker cannot read. */
interface Unreadable {
  count: number;
  readonly firstRow: number;
  readonly firstValue: string;
}

const FIRST_TIME = FIELDS.indexOf(TIME_FIELDS[0]);
const MADE_UP_ID = /"(?:synthetic|fixture):/;
const MAX_TOKEN_BYTES = 256;

export class RowReader {
  readonly rows: Row[] = [];
  readonly hashes = new RowHashes();
  readonly unreadable = new Map<Field, Unreadable>();
  syntheticRows = 0;
  readonly #settings: RowSettings;
  readonly #faults: StructuralFault[];
  #number = 0;
  readonly #complain: Complain = (code, column, problem) =>
    this.#faults.push(fault(code, this.#number, column, problem));

  constructor(settings: RowSettings, faults: StructuralFault[]) {
    this.#settings = settings;
    this.#faults = faults;
  }

  add(json: string | Uint8Array, number: number, written?: WrittenOutcome): void {
    this.#number = number;
    const scan = this.#scan(json);
    const outcome = scan === "broken" ? null : readOutcome(this.#complain, written);
    if (outcome === null) return;
    const isPacket = scan === "packet";
    if (isPacket) this.#refuseLookahead(outcome.decided);
    const { limits, feeBps, sha256Hex } = this.#settings;
    const { decided, resolved, entryPrice, exitPrice } = outcome;
    const orderUsd = amount("order_usd");
    const [buyTaxBps, sellTaxBps, impactBps] = [
      amount("buy_tax_bps"),
      amount("sell_tax_bps"),
      amount("price_impact_bps"),
    ];
    const isPriced = isPacket && !Number.isNaN(orderUsd + buyTaxBps + sellTaxBps + impactBps);
    const terms = { orderUsd, entryPrice, exitPrice, buyTaxBps, sellTaxBps, impactBps, feeBps };
    const token = isPacket ? scannedToken() : "";
    const hash = sha256Hex(isPacket ? this.#normalForm(token, outcome) : textBetween(0, loaded.length).trim());
    this.rows.push({
      number,
      token,
      decidedSeconds: decided.seconds,
      decidedMicros: decided.micros,
      resolvedSeconds: resolved.seconds,
      resolvedMicros: resolved.micros,
      failed: isPacket ? judge(decided, limits) : null,
      cost: isPriced ? kept(costRoundedUp(orderUsd)) : null,
      payout: isPriced ? kept(payoutRoundedDown(terms)) : 0,
      index: this.hashes.add(hash),
      tieBreak: token === "" ? hash : "",
    });
  }

  #scan(json: string | Uint8Array): "packet" | "repeated key" | "broken" {
    let problem = "it is not a JSON object; JSON Lines has one object a line, with no list around them";
    try {
      loadInput(json);
      try {
        if (scanPacket()) return "packet";
      } catch {
        // If the syntax is sound, what the checker refused was a repeated key.
        expectEnd(skipValue(skipSpace(0), 0));
        return "repeated key";
      }
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      // The checker's advice of --batch does not apply here.
      problem = error
        .onLine(this.#number)
        .message.replace(/; [^;]*--batch.*/, "; put each object on a line of its own");
      if (/^\s*[[{]\s*$/.test(textBetween(0, Math.min(loaded.length, 80))))
        problem = "JSON Lines has each object whole on one line; jq -c writes that";
    }
    this.#complain("E_EVIDENCE_SCHEMA_MISMATCH", null, problem);
    return "broken";
  }

  #refuseLookahead(decided: Instant): void {
    for (let field = FIRST_TIME; field < FIELDS.length; field++) {
      const observed = scannedTime(field);
      if (!isReadable(field) || compareInstants(observed, decided) <= 0) continue;
      const problem = `${formatInstant(observed)} is after the decision_time, ${formatInstant(decided)}`;
      this.#complain("E_EVIDENCE_LOOKAHEAD", FIELDS[field] as Field, problem);
    }
  }

  /** The row's 22 values, spelled alike whatever the file's format, key order, zone or number style. */
  #normalForm(token: string, { decided, resolved, entryPrice, exitPrice }: Outcome): string {
    let form = "";
    for (let field = 0; field < FIELDS.length; field++) form += `${this.#normalValue(field, token)},`;
    return `${form}${normalTime(decided)},${normalTime(resolved)},${formatDecimal(entryPrice)},${formatDecimal(exitPrice)}`;
  }

  #normalValue(field: number, token: string): string {
    if (!isPresent(field)) return "null";
    const [start, end] = [scanned.starts[field] as number, scanned.ends[field] as number];
    if (!isReadable(field)) return this.#noteUnreadable(FIELDS[field] as Field, textBetween(start, end));
    if (field === slot.TOKEN_ADDRESS) return token;
    if (field >= FIRST_TIME) return normalTime(scannedTime(field));
    if (field !== slot.EVIDENCE_IDS) return String(slots[field]);
    const ids = JSON.stringify(idsBetween(start, end));
    if (MADE_UP_ID.test(ids)) this.syntheticRows++;
    return ids;
  }

  #noteUnreadable(field: Field, json: string): string {
    const noted = this.unreadable.get(field) ?? { count: 0, firstRow: this.#number, firstValue: printable(json, 60) };
    noted.count++;
    this.unreadable.set(field, noted);
    return json;
  }
}

function isPresent(field: number): boolean {
  return ((scanned.present >> field) & 1) === 1;
}

function isReadable(field: number): boolean {
  return isPresent(field) && Number.isFinite(slots[field]);
}

/** NaN unless it is a finite number of 0 or more. */
function amount(name: Field): number {
  const field = FIELDS.indexOf(name);
  return isReadable(field) && (slots[field] as number) >= 0 ? (slots[field] as number) : Number.NaN;
}

function scannedTime(field: number): Instant {
  return { seconds: slots[field] as number, micros: slots[field + slot.MICROS] as number };
}

function normalTime({ seconds, micros }: Instant): string {
  return `${seconds}+${micros}`;
}

/** Decoded afresh: a slice of the line would keep the whole line in memory. */
function scannedToken(): string {
  const [start, end] = [scanned.starts[slot.TOKEN_ADDRESS] as number, scanned.ends[slot.TOKEN_ADDRESS] as number];
  if (!isPresent(slot.TOKEN_ADDRESS) || bytes[start] !== QUOTE || end - start > MAX_TOKEN_BYTES) return "";
  const json = decodeUtf8(bytes.subarray(start, end));
  return (JSON.parse(json) as string).toLowerCase();
}
