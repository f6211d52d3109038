import { ADDRESS_PATTERN, isAddress, lowerAddress } from "../address.ts";
import { compare, type Decimal, decimalOf, parseDecimal, parseRawAmount } from "../decimal.ts";
import { type Json, JsonNumber } from "../json/tree.ts";
import { type Shape, scalar } from "./shape.ts";

export const flag = scalar("true or false", { type: "boolean" }, (value) =>
  typeof value === "boolean" ? value : undefined,
);

/** Gives lower case. */
export const address = scalar(
  "an address, 0x and 40 hex digits",
  { type: "string", pattern: ADDRESS_PATTERN.source },
  (value) => (isAddress(value) ? lowerAddress(value) : undefined),
);

export const rawAmount = scalar(
  "a string of decimal digits, up to 2^256 - 1",
  { type: "string", pattern: "^[0-9]+$" },
  (value) => (typeof value === "string" ? (parseRawAmount(value) ?? undefined) : undefined),
);

export function text(maxLength: number): Shape<string> {
  return scalar(`text of 1 to ${maxLength} characters`, { type: "string", minLength: 1, maxLength }, (value) =>
    typeof value === "string" && value.length <= maxLength && value.trim() !== "" ? value : undefined,
  );
}

export function choice<const T extends string>(options: readonly T[]): Shape<T> {
  return scalar(`one of ${options.join(", ")}`, { type: "string", enum: options }, (value) =>
    options.find((option) => option === value),
  );
}

export function integer(minimum: number, maximum = Number.MAX_SAFE_INTEGER): Shape<number> {
  const range = maximum === Number.MAX_SAFE_INTEGER ? `of ${minimum} or more` : `from ${minimum} to ${maximum}`;
  return scalar(`a whole number ${range}, with no point`, { type: "integer", minimum, maximum }, (value) => {
    const number = value instanceof JsonNumber && /^(0|-?[1-9]\d*)$/.test(value.text) ? Number(value.text) : Number.NaN;
    return number >= minimum && number <= maximum ? number : undefined;
  });
}

/** Bounds, in JSON Schema's words. */
interface Range {
  readonly minimum?: number;
  readonly exclusiveMinimum?: number;
  readonly maximum?: number;
}

/** A JSON number that a double holds as written, so that a limit means just what its file says. */
export function number(range: Range): Shape<number> {
  const inRange = rangeTest(range);
  return scalar(`a number${rangeWords(range)}`, { type: "number", ...range }, (value) => {
    const double = value instanceof JsonNumber ? exactDouble(value) : undefined;
    return double !== undefined && inRange(decimalOf(double)) ? double : undefined;
  });
}

/** The double whose shortest spelling has the value that was written, if there is one. */
export function exactDouble({ text }: JsonNumber): number | undefined {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  const [written, double] = [parseDecimal(text), Number(text)];
  // Adding zero turns -0 into 0.
  return written !== null && Number.isFinite(double) && compare(written, decimalOf(double)) === 0
    ? double + 0
    : undefined;
}

const PLAIN_DECIMAL = /^-?\d+(\.\d+)?$/;

/** An exact decimal, written as a JSON number, as a string of plain digits, or as either. */
export function decimal(range: Range, written: "number" | "string" | "either" = "either"): Shape<Decimal> {
  const inRange = rangeTest(range);
  const asNumber = { type: "number", ...range };
  const asString = {
    type: "string",
    pattern:
      range.minimum === undefined && range.exclusiveMinimum === undefined
        ? "^-?[0-9]+(\\.[0-9]+)?$"
        : "^[0-9]+(\\.[0-9]+)?$",
  };
  const schema = { number: asNumber, string: asString, either: { anyOf: [asNumber, asString] } }[written];
  const noun = { number: "a number", string: "a decimal in quotes", either: "a number or decimal string" }[written];
  const digitsOf = (value: Json) => {
    if (value instanceof JsonNumber) return written === "string" ? "" : value.text;
    return typeof value === "string" && written !== "number" && PLAIN_DECIMAL.test(value) ? value : "";
  };
  return scalar(noun + rangeWords(range), schema, (value) => {
    const exact = parseDecimal(digitsOf(value));
    return exact !== null && inRange(exact) ? exact : undefined;
  });
}

function rangeTest({ minimum, exclusiveMinimum, maximum }: Range): (value: Decimal) => boolean {
  const [least, above, most] = [minimum, exclusiveMinimum, maximum].map((bound) =>
    bound === undefined ? undefined : decimalOf(bound),
  );
  return (value) =>
    (!least || compare(value, least) >= 0) &&
    (!above || compare(value, above) > 0) &&
    (!most || compare(value, most) <= 0);
}

function rangeWords({ minimum, exclusiveMinimum, maximum }: Range): string {
  if (exclusiveMinimum !== undefined)
    return ` over ${exclusiveMinimum}${maximum === undefined ? "" : ` and at most ${maximum}`}`;
  if (minimum === undefined) return "";
  return maximum === undefined ? ` of ${minimum} or more` : ` from ${minimum} to ${maximum}`;
}
