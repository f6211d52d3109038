import { afterEach, describe, expect, test, vi } from "vitest";
import { validateAndSign } from "../../../adapters/library/receipt.ts";
import { createHandler } from "../../../adapters/library/server.ts";
import { Queue } from "../../../adapters/operations/queue.ts";
import { changed, freshProposal, NOW, PACKET, PROPOSAL } from "../../support/cases.ts";
import { runInProcess } from "../../support/in-process.ts";
import { KEYS, OTHER_KEYS } from "../../support/keys.ts";

const policy = { version: "desk", enforcement: { mode: "flag", block_severity_at_or_above: "high" } };
const handler = await createHandler({ policy, key: KEYS.key, pubkey: OTHER_KEYS.pubkey, public: true });

async function post(path, value, handle = handler) {
  const body = typeof value === "string" ? value : JSON.stringify(value);
  const response = await handle(
    new Request(`http://127.0.0.1${path}`, { method: body === undefined ? "GET" : "POST", body }),
  );
  return { status: response.status, ...(await response.json()) };
}

afterEach(() => vi.useRealTimers());

test("a caller may make enforcement stricter, and not looser", async () => {
  const unlocked = changed(PROPOSAL.rug, { lp_locked_bps: 0 });
  expect(await post("/v1/gate/rug", unlocked)).toMatchObject({ status: 200, verdict: "FLAG" });
  expect(await post("/v1/gate/rug?mode=block&block_severity_at_or_above=medium", unlocked)).toMatchObject({
    status: 200,
    verdict: "BLOCK",
  });
  for (const query of [
    "mode=audit",
    "block_severity_at_or_above=critical",
    "mode=block&mode=audit",
    "mode=",
    "mode=BLOCK",
  ]) {
    expect(await post(`/v1/validate?${query}`, PROPOSAL)).toEqual({
      status: 400,
      error: expect.any(String),
      execution_authorized: false,
    });
  }
});

test("no request sets a limit or an endpoint", async () => {
  for (const query of ["policy=%7B%7D", "max_order_usd=1000", "rpc=x", "mode=block"]) {
    expect((await post(`/v1/check?${query}`, PACKET)).error).toContain("unknown parameter");
  }
  expect(
    (await post(`/v1/check?now=${NOW}`, { ...PACKET, order_usd: 500, policy: { evidence: { max_order_usd: 1000 } } }))
      .decision,
  ).toBe("ABSTAIN");
  for (const key of ["policy", "mode", "now", "rpc"])
    expect((await post("/v1/validate", { ...PROPOSAL, [key]: "x" })).verdict).toBe("BLOCK");
});

test("a receipt shows the caller's clock and the mode that it ran in", async () => {
  const failed = async (query, proposal) => {
    const { checks } = await post("/v1/verify", (await post(`/v1/validate?${query}`, proposal)).receipt);
    return Object.keys(checks).filter((name) => checks[name].status === "failed");
  };
  expect(await failed("mode=block", freshProposal())).toEqual([]);
  expect(await failed("", freshProposal())).toEqual(["mode"]);
  const proposal = freshProposal();
  expect(await failed(`mode=block&now=${new Date().toISOString()}`, proposal)).toEqual(["clock"]);
});

test("an old key still verifies, and an input given as an object may have been signed as one", async () => {
  const input = freshProposal();
  const { receipt } = await validateAndSign(input, { key: OTHER_KEYS.key });
  expect(await post("/v1/verify", { receipt, input })).toMatchObject({
    valid: true,
    checks: { rerun: { status: "passed" } },
  });
  expect((await post("/v1/verify", { receipt, input: { ...input, declared: {} } })).valid).toBe(false);
  expect((await post("/v1/verify", { receipt, pubkey: OTHER_KEYS.pubkey })).status).toBe(400);
  expect((await post("/v1/keys")).keys.map(({ signing }) => signing)).toEqual([true, false]);
});

test("a zone's plus sign needs no escape in ?now=", async () => {
  for (const now of ["2026-10-17T01:00:00+08:00", "2026-10-17+01%3A00%3A00%2B08%3A00"])
    expect((await post(`/v1/check?now=${now}`, PACKET)).decision).toBe("RESEARCH");
  expect((await post("/v1/check?now=soon", PACKET)).status).toBe(400);
});

test("an oversized body gets its refusal as a decision, and no receipt", async () => {
  const body = " ".repeat(2 ** 20 + 1);
  expect(await post("/v1/check", body)).toMatchObject({
    status: 413,
    decision: "ABSTAIN",
    execution_authorized: false,
  });
  const refusal = await post("/v1/validate", body);
  expect([refusal.status, refusal.verdict, refusal.receipt]).toEqual([413, "BLOCK", undefined]);
});

test.each([
  ["/v1/gate/unit", {}, 404, 'did you mean "units"'],
  ["/v1/gate/constructor", {}, 404, "unknown gate"],
  ["/v1/research", {}, 404, "--online"],
  ["/v2/check", {}, 404, "/openapi.json"],
  ["/v1/check", undefined, 405, "takes POST"],
])("%s says what is wrong", async (path, body, status, words) => {
  expect(await post(path, body)).toEqual({
    status,
    error: expect.stringContaining(words),
    execution_authorized: false,
  });
});

test("a batch is answered only as fast as it is read", async () => {
  const response = await handler(
    new Request("http://127.0.0.1/v1/batch", { method: "POST", body: "{}\n".repeat(5_000_000) }),
  );
  const reader = response.body.getReader();
  expect((await reader.read()).value.length).toBeLessThan(2 ** 21);
  await reader.cancel();
});

test("serving strangers is a choice", async () => {
  await expect(createHandler({ key: KEYS.key })).rejects.toThrow("PANDA_TOKEN");
  await expect(createHandler({ key: KEYS.key, token: "" })).rejects.toThrow("not empty");
  // A bad key is read after the choice is checked, and stops the command before it could ever listen.
  const serve = (...flags) => runInProcess(["serve", "--host", "0.0.0.0", "--key", "no-such.key", ...flags]);
  expect(await serve()).toMatchObject({ code: 2, stderr: expect.stringContaining("--public") });
  expect((await serve("--public")).stderr).toContain("no-such.key");
});

describe("the research queue", () => {
  const limits = { running: 1, waiting: 1, perMinute: 3, maxWaitMs: 1000 };
  const taking = (ms, value) => () => new Promise((resolve) => setTimeout(resolve, ms, value));

  test("runs in order, and refuses at once when full or over its rate", async () => {
    vi.useFakeTimers();
    const [queue, started] = [new Queue(limits), []];
    const jobs = ["a", "b"].map((name) => queue.run(() => started.push(name) && taking(100, name)()));
    await expect(queue.run(taking(0))).rejects.toThrow("queue is full");
    expect(started).toEqual(["a"]);
    await vi.advanceTimersByTimeAsync(300);
    expect(await Promise.all(jobs)).toEqual(["a", "b"]);
    await expect(queue.run(() => Promise.reject(new Error("its own")))).rejects.toThrow("its own");
    await expect(queue.run(taking(0))).rejects.toThrow("3 runs a minute");
    await vi.advanceTimersByTimeAsync(60_000);
    expect(await queue.run(async () => "again")).toBe("again");
  });

  test("a job that never ends holds nobody for long", async () => {
    vi.useFakeTimers();
    const queue = new Queue(limits);
    void queue.run(() => new Promise(() => {}));
    const waiter = queue.run(taking(0)).catch(({ message }) => message);
    await vi.advanceTimersByTimeAsync(60_001);
    expect(await waiter).toContain("could not start");
    expect(await queue.run(async () => "free")).toBe("free");
  });
});
