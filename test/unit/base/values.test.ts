import { expect, test } from "vitest";
import { canonicalJson } from "../../../core/base/canonical.ts";
import { decimalOf, divide, formatDecimal, parseDecimal, parseRawAmount } from "../../../core/base/decimal.ts";
import { addSeconds, formatInstant, toInstant } from "../../../core/base/instant.ts";
import { printable } from "../../../core/base/printable.ts";

test("canonical JSON follows RFC 8785's examples of numbers and key order", () => {
  expect(canonicalJson(JSON.parse("[333333333.33333329, 1E30, 4.50, 2e-3, 1e-27, -0]"))).toBe(
    "[333333333.3333333,1e+30,4.5,0.002,1e-27,0]",
  );
  const keys = ["\r", "1", "\u0080", "\u00f6", "\u20ac", "\ud83d\ude00", "\ufb33"];
  const object = Object.fromEntries(keys.map((key, index) => [key, index]).reverse());
  expect(canonicalJson(object)).toBe(`{${keys.map((key, index) => `${JSON.stringify(key)}:${index}`)}}`);
  for (const value of [Number.NaN, 1n, new Date(0), [undefined]]) expect(() => canonicalJson(value)).toThrow(TypeError);
});

test.each([
  ["0.070", "0.07"],
  ["-1.5e3", "-1500"],
  ["1e-7", "0.0000001"],
  ["100", "100"],
])("the decimal %s is %s", (text, plain) => {
  expect(formatDecimal(parseDecimal(text))).toBe(plain);
});

test.each(["", " 1", "1.", ".5", "0x10", "1,5", "1e999", "NaN"])("%j is no decimal", (text) => {
  expect(parseDecimal(text)).toBeNull();
});

test.each([
  [2, 3, ["0.66", "0.67", "0.67"]],
  [-2, 3, ["-0.67", "-0.66", "-0.67"]],
  [1, -8, ["-0.13", "-0.12", "-0.12"]],
  [1, 4, ["0.25", "0.25", "0.25"]],
])("%d / %d rounds down, up and to the nearest", (a, b, expected) => {
  expect(["down", "up", "nearest"].map((way) => formatDecimal(divide(decimalOf(a), decimalOf(b), 2, way)))).toEqual(
    expected,
  );
});

test("a raw amount ends at 2^256 - 1", () => {
  expect(parseRawAmount(String(2n ** 256n - 1n))).toBe(2n ** 256n - 1n);
  expect(parseRawAmount(String(2n ** 256n))).toBeNull();
});

test("instants keep their microseconds", () => {
  expect(formatInstant(addSeconds(toInstant("1970-01-01T01:00:00.000001+01:00"), -0.5))).toBe(
    "1969-12-31T23:59:59.500001Z",
  );
});

test("printable text keeps letters and shows what would act or hide", () => {
  expect(printable("翡翠🐼\n\u001b\u202e\ud83d")).toBe("翡翠🐼\\u000a\\u001b\\u202e\\ud83d");
  expect(printable("a🐼", 2)).toBe("a...");
});
