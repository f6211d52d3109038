// Why a field is invalid, and what would be right. Each hint continues a sentence that starts with the field's name.
import { parseInstant } from "../base/instant.ts";
import { describeJson, type Json, JsonNumber, type JsonObject } from "../base/json/tree.ts";
import { printable, quoted } from "../base/printable.ts";
import { closestName } from "../base/spelling.ts";
import { FIELDS, type Field, FLAG_FIELDS, TIME_FIELDS } from "./fields.ts";
import type { EvidenceLimits } from "./limits.ts";

const EXAMPLE_TIME = '"2026-10-16T17:00:00Z"';
const MAX_KEYS_COMPARED = 100;

export function missingHint(field: Field, packet: JsonObject): string {
  const strangers = [...packet.keys()].slice(0, MAX_KEYS_COMPARED).filter((key) => !FIELDS.includes(key as Field));
  const slip = strangers.find((key) => closestName(key, [field]) !== undefined);
  return slip === undefined
    ? "is missing."
    : `is missing, but ${quoted(slip)} is there: keys must match exactly, letter case included.`;
}

export function hintFor(field: Field, value: Json, limits: EvidenceLimits): string {
  if (value === null) return "is null, which means unknown; it needs a value.";
  return `is ${printable(describeJson(value), 50)}: ${advice(field, value, limits)}.`;
}

function advice(field: Field, value: Json, limits: EvidenceLimits): string {
  if (field === "token_address") return addressAdvice(value);
  if (field === "chain_id") return chainAdvice(value, limits.chain_id);
  if (field === "evidence_ids") return idsAdvice(value);
  if (FLAG_FIELDS.some((flag) => flag === field))
    return `write true or false${typeof value === "string" ? ", in lower case and without quotes" : ""}`;
  return TIME_FIELDS.some((time) => time === field) ? timeAdvice(value) : numberAdvice(value);
}

function addressAdvice(value: Json): string {
  if (typeof value !== "string") return "write it in double quotes, as 0x and 40 hex digits";
  if (value !== value.trim()) return "remove the space around it";
  if (/^0x[\da-fA-F]*$/.test(value)) return `it has ${value.length - 2} hex digits, and needs 40`;
  if (/^(0X)?[\da-fA-F]{40}$/.test(value)) return "it must start with 0x, with a small x";
  return "give the contract's address, 0x and 40 hex digits; a ticker is not an identity";
}

function chainAdvice(value: Json, chainId: number): string {
  if (typeof value === "string") return `write the integer ${chainId}, without quotes`;
  if (value instanceof JsonNumber && Number(value.text) === chainId)
    return `write the integer ${chainId}, with no point or exponent`;
  return `the policy accepts only chain ${chainId}`;
}

function idsAdvice(value: Json): string {
  if (!Array.isArray(value)) return 'write a list of strings, such as ["source:1"]';
  return value.length === 0
    ? "it is empty, and needs at least one id"
    : "every id must be a string, and none may be blank";
}

function timeAdvice(value: Json): string {
  if (value instanceof JsonNumber) return `write a timestamp with a zone, such as ${EXAMPLE_TIME}, not Unix time`;
  if (typeof value === "string" && parseInstant(`${value}Z`) !== null)
    return "it has no zone; add Z for UTC, or an offset such as +08:00";
  if (typeof value === "string" && parseInstant(value.trim()) !== null) return "remove the space around it";
  return `write a real ISO 8601 date and time with a zone, such as ${EXAMPLE_TIME}`;
}

function numberAdvice(value: Json): string {
  if (typeof value === "string") return "write a plain number without quotes, units or separators";
  return value instanceof JsonNumber ? "it must be finite and not negative" : "it must be a number";
}
