import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { check, format } from "../../adapters/library/checker.ts";
import { modelPrint } from "../model/checker.ts";
import { casesIn, mapInParallel, NOW } from "../support/cases.ts";
import { documentedFetch } from "../support/openapi.ts";
import { RUNTIMES, run } from "../support/runtimes.ts";
import { SERVERS, startServer } from "../support/server.ts";

const cases = casesIn("checker");

/** The case's answer. An input error's words are Panda's own, so they are taken from the library and must be the same everywhere. */
function answerOf(entry, line = 1) {
  if (entry.input_error === undefined) return entry;
  const [reason] = check(entry.bytes, { now: entry.now }).blocked_reasons;
  return {
    token_key: null,
    evidence_ids: [],
    blocked_reasons: [reason.replace("at line 1,", `at line ${line},`)],
    coverage: "0",
  };
}

const fitsOneLine = ({ input, now }) => now === NOW && input?.trim() && !/[\r\n]/.test(input);
const batchCases = cases.filter(fitsOneLine);
const batchInput = batchCases.map(({ input }) => input).join("\n");
const batchOutput = batchCases.map((entry, index) => modelPrint(answerOf(entry, index + 1), 0));

describe("the library", () => {
  test.each(cases)("$name", (entry) => {
    const result = check(entry.bytes, { now: entry.now });
    if (entry.input_error !== undefined) {
      expect(result.blocked_reasons).toEqual([expect.stringMatching(/^Input error: /)]);
      expect(result.blocked_reasons[0]).toContain(entry.input_error);
    }
    expect(format(result)).toBe(modelPrint(answerOf(entry)));
    if (entry.input !== undefined) expect(check(entry.input, { now: entry.now })).toEqual(result);
  });
});

describe.each(RUNTIMES)("the command on %s", (runtime) => {
  const panda = (args, stdin) => run(runtime, args, { stdin, permissions: [] });

  // A process for each of some 400 cases would take most of a minute, so the rest share one below.
  test("the cases that cannot be a line, and every sixteenth of the others, one by one", async () => {
    const alone = cases.filter(
      (entry, index) => !fitsOneLine(entry) || index % 16 === 0 || process.env.PANDA_EVERY_CASE,
    );
    await mapInParallel(alone, async (entry) => {
      const { code, stdout } = await panda(["--now", entry.now, "--input"], entry.bytes);
      expect({ code, stdout }, entry.name).toEqual({ code: 0, stdout: modelPrint(answerOf(entry)) });
    });
  });

  test("every other case, in a batch", async () => {
    const { stdout } = await panda(["--now", NOW, "--batch", "--input"], batchInput);
    expect(stdout.split(/(?<=\n)/)).toEqual(batchOutput);
  });
});

describe.each(SERVERS)("over HTTP on %s", (runtime) => {
  let server;
  let request;
  beforeAll(async () => {
    server = await startServer(runtime);
    request = await documentedFetch(server.url);
  });
  afterAll(() => server.stop());
  const post = (route, now, body) => request(`/v1/${route}?now=${encodeURIComponent(now)}`, { body });

  test("every case", async () => {
    await mapInParallel(cases, async (entry) => {
      const response = await post("check", entry.now, entry.bytes);
      expect(response.text, entry.name).toBe(modelPrint(answerOf(entry)));
      expect(response.status, entry.name).toBe(entry.input_error === undefined ? 200 : 400);
    });
  });

  test("a batch", async () => {
    const response = await post("batch", NOW, batchInput);
    expect(response.text.split(/(?<=\n)/)).toEqual(batchOutput);
  });
});
