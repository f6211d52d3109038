// Times the one contender that the first argument names, and prints nanoseconds a packet for its best round.
import process from "node:process";
import { check, format } from "../../../adapters/library/checker.ts";
import { toInstant } from "../../../core/base/instant.ts";
import { DEFAULT_CHECK_POLICY } from "../../../core/check/limits.ts";
import { ResultWriter } from "../../../core/check/writer.ts";
import { checkWithAjv } from "./ajv-rival.ts";
import { NOW, variedPackets } from "./packets.ts";

const encoded = variedPackets(1000).map((text) => new TextEncoder().encode(text));
// Decoded afresh, so that every contender gets flat strings, as from a file.
const texts = encoded.map((bytes) => new TextDecoder().decode(bytes));
const [now, nowMs, options] = [toInstant(NOW), Date.parse(NOW), { now: NOW }];
const writer = new ResultWriter(DEFAULT_CHECK_POLICY, 2);

const passes = (checker) => texts.filter((text) => checker(text).includes('"RESEARCH"')).length;
const writeBytes = (bytes) => {
  writer.check(bytes, now);
  return writer.take().length;
};
const padded = (size) => {
  const notes = Array.from({ length: Math.floor((size - 700) / 48) }, (_, n) =>
    `{"n":${1e6 + n},"text":"a note of no importance"}`.padEnd(47),
  );
  return [new TextEncoder().encode(`{"notes":[${notes}],${texts[0].slice(1)}`)];
};

// Reading a character makes a runtime join a string that it has kept in pieces.
const CONTENDERS = {
  parse: () => [texts, (text) => JSON.parse(text).chain_id],
  ajv: () => [texts, (text) => checkWithAjv(text, nowMs).charCodeAt(300)],
  bytes: () => [encoded, writeBytes],
  string: () => [texts, (text) => format(check(text, options)).charCodeAt(300)],
  "100 KiB": () => [padded(100 * 1024), writeBytes],
  "1 MiB": () => [padded(1024 * 1024), writeBytes],
};

const [inputs, work] = CONTENDERS[process.argv[2]]();
let best = Number.POSITIVE_INFINITY;
let sink = 0;
for (const end = performance.now() + 700; performance.now() < end; ) {
  const start = performance.now();
  for (const input of inputs) sink += work(input);
  best = Math.min(best, performance.now() - start);
}
if (
  passes((text) => format(check(text, options))) !== 500 ||
  passes((text) => checkWithAjv(text, nowMs)) !== 500 ||
  !(sink > 0)
) {
  throw new Error("the contenders must each pass half of the packets");
}
console.log((best * 1e6) / inputs.length);
