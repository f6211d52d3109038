import { expect, test } from "vitest";
import { check, evaluate, format } from "../../../adapters/library/checker.ts";
import { NOW, PACKET } from "../../support/cases.ts";

const text = JSON.stringify(PACKET);
const reasons = (packet) => evaluate(packet, { now: NOW }).blocked_reasons;

test("a clock may be text, a Date or milliseconds", () => {
  for (const now of [NOW, new Date(NOW), Date.parse(NOW)]) expect(check(text, { now }).decision).toBe("RESEARCH");
});

test("only misuse throws", () => {
  expect(() => check(text, { polciy: {} })).toThrow('did you mean "policy"');
  expect(() => check(PACKET)).toThrow("use evaluate()");
  for (const now of ["today", new Date(Number.NaN), null, 1e300, true, []])
    expect(() => check(text, { now })).toThrow("now must be");
});

test("the limit of 1 MiB counts bytes, in text too", () => {
  expect(check(text.padEnd(2 ** 20), { now: NOW }).decision).toBe("RESEARCH");
  for (const input of [text.padEnd(2 ** 20 + 1), `"${"é".repeat(2 ** 19)}"`])
    expect(check(input).blocked_reasons[0]).toContain("1 MiB");
});

test("evaluate reads only a packet's own 18 fields", () => {
  const cyclic = { ...PACKET };
  cyclic.metadata = cyclic;
  expect(reasons(cyclic)).toEqual([]);
  expect(evaluate(Object.create(PACKET)).field_presence_coverage).toBe(0);
  expect(reasons({ ...PACKET, order_usd: cyclic })).toEqual([expect.stringMatching(/^Input error: order_usd/)]);
  for (const value of [undefined, null, [], "{}", new Map()])
    expect(reasons(value)).toEqual(["Packet must be an object"]);
});

test("evaluate counts NaN as present and invalid", () => {
  expect(evaluate({ ...PACKET, order_usd: Number.NaN }, { now: NOW })).toMatchObject({
    blocked_reasons: ["Missing or invalid order_usd"],
    field_presence_coverage: 1,
  });
});

test("a result survives JSON, and changing one leaves the next alone", () => {
  for (const input of [text, "{}", "[]", "{"])
    expect(format(JSON.parse(format(check(input))))).toBe(format(check(input)));
  check(text, { now: NOW }).blocked_reasons.push("mine");
  expect(check(text, { now: NOW }).blocked_reasons).toEqual([]);
});
