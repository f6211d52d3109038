import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { freshProposal, NOW, PACKET } from "../../support/cases.ts";
import { KEYS } from "../../support/keys.ts";
import { documentedFetch } from "../../support/openapi.ts";
import { chunk, openRequest } from "../../support/raw-http.ts";
import { RUNTIMES, run, start } from "../../support/runtimes.ts";
import { SERVERS, startServer } from "../../support/server.ts";
import { startWorker } from "../../support/workerd.ts";

const MIB = 2 ** 20;
const TOKEN = "a-token-for-this-test";
const AUTHORIZED = { authorization: `Bearer ${TOKEN}` };
const CHUNKED = { ...AUTHORIZED, "transfer-encoding": "chunked" };
const CHECK = `/v1/check?now=${NOW}`;
const LINE = JSON.stringify(PACKET);

// Concurrent, because each server's slow sender takes its whole time limit.
describe.concurrent.each(SERVERS)("on %s", (runtime) => {
  let server;
  let request;
  beforeAll(async () => {
    server = await startServer(runtime, { key: KEYS.key, token: TOKEN });
    request = await documentedFetch(server.url, AUTHORIZED);
  });
  afterAll(() => server.stop());
  const decision = async () => (await request(CHECK, { body: LINE })).json.decision;

  test("slow senders get 408 while other requests go on", async () => {
    const stalled = openRequest(server.url, `POST ${CHECK}`, { ...AUTHORIZED, "content-length": 100 });
    const dripping = openRequest(server.url, "POST /v1/validate", CHUNKED);
    const drip = setInterval(() => dripping.socket.write(chunk(" ")), 200);
    expect(await Promise.race([decision(), stalled.status])).toBe("RESEARCH");
    expect(await Promise.all([stalled.status, dripping.status]).finally(() => clearInterval(drip))).toEqual([408, 408]);
  });

  test.each([
    ["/v1/check", MIB],
    ["/v1/validate", MIB],
    ["/v1/verify", MIB],
    ["/mcp", 4 * MIB],
    ["/v1/batch", 16 * MIB],
  ])("%s refuses an oversized body before it ends, declared or chunked", async (path, limit) => {
    expect(await openRequest(server.url, `POST ${path}`, { ...AUTHORIZED, "content-length": limit + 1 }).status).toBe(
      413,
    );
    const endless = openRequest(server.url, `POST ${path}`, CHUNKED);
    endless.socket.write(chunk(" ".repeat(limit + 1)));
    expect(await endless.status).toBe(413);
  });

  test("a body of just the limit, or in chunks, or of any content type, is read as it is", async () => {
    expect(
      (await request(CHECK, { body: LINE.padEnd(MIB), headers: { "content-type": "text/plain; charset=utf-16" } })).json
        .decision,
    ).toBe("RESEARCH");
    const chunked = openRequest(server.url, `POST ${CHECK}`, CHUNKED);
    chunked.socket.write(chunk(LINE.slice(0, 7)) + chunk(LINE.slice(7)) + chunk(""));
    expect(await chunked.status).toBe(200);
  });

  test("broken requests get no pass, and leave the service up", async () => {
    const badChunk = openRequest(server.url, `POST ${CHECK}`, CHUNKED);
    badChunk.socket.write(`${chunk(LINE)}not a size\r\n`);
    const cut = openRequest(server.url, `POST ${CHECK}`, { ...AUTHORIZED, "content-length": LINE.length + 1 });
    cut.socket.end(LINE);
    const statuses = await Promise.all([
      badChunk.status,
      cut.status,
      openRequest(server.url, "NOT HTTP AT ALL").status,
    ]);
    // A runtime that cannot parse a request may answer for itself, or just hang up.
    for (const status of statuses) expect([0, 400, 501, 505]).toContain(status);
    expect(await decision()).toBe("RESEARCH");
  });

  test("a wrong token is 401, and a foreign origin 403", async () => {
    for (const authorization of ["", "Bearer wrong", `Bearer ${TOKEN}x`, TOKEN]) {
      expect((await request(CHECK, { body: LINE, headers: { authorization } })).status).toBe(401);
    }
    expect(await openRequest(server.url, "POST /mcp", { "content-length": 0 }).status).toBe(401);
    expect((await fetch(`${server.url}/healthz`)).status).toBe(200);
    for (const [origin, status] of [
      ["https://example.com", 403],
      ["null", 403],
      ["http://127.0.0.1:1", 403],
      [server.url, 200],
    ]) {
      expect((await request(CHECK, { body: LINE, headers: { origin } })).status).toBe(status);
    }
  });

  test("a receipt on the host's clock verifies there", async () => {
    const input = freshProposal();
    const { receipt } = (await request("/v1/validate", { body: JSON.stringify(input) })).json;
    expect(
      (await request("/v1/verify", { body: JSON.stringify({ receipt, input, action: input.action }) })).json.valid,
    ).toBe(true);
    expect((await request("/v1/keys")).json.keys).toEqual([
      { keyid: receipt.signatures[0].keyid, pubkey: KEYS.pubkey, signing: true },
    ]);
  });
});

describe.each(RUNTIMES)("panda serve on %s", (runtime) => {
  test("refuses a foreign Host, logs a line a request with nothing of the sender's, and drains on SIGTERM", async () => {
    const server = await startServer(runtime, { token: TOKEN });
    for (const host of ["example.com", "127.0.0.1.example.com", "localhost.example.com:80"]) {
      expect(await openRequest(server.url, "GET /healthz", { host }).status).toBe(403);
    }
    const underWay = openRequest(server.url, `POST ${CHECK}`, { ...AUTHORIZED, "content-length": LINE.length });
    await fetch(`${server.url}/secret-path?secret=1`, { headers: AUTHORIZED });
    const stopped = server.stop("SIGTERM");
    await expect
      .poll(
        () =>
          fetch(`${server.url}/healthz`).then(
            ({ ok }) => (ok ? "up" : "down"),
            () => "down",
          ),
        { timeout: 20_000 },
      )
      .toBe("down");
    underWay.socket.write(LINE);
    expect(await underWay.status).toBe(200);

    const { code, stderr } = await stopped;
    const entries = stderr
      .trimEnd()
      .split("\n")
      .slice(1)
      .map((line) => JSON.parse(line));
    expect(code).toBe(0);
    expect(entries.at(-1)).toEqual({
      time: expect.any(Number),
      method: "POST",
      route: "/v1/check",
      status: 200,
      ms: expect.any(Number),
    });
    expect(stderr).not.toMatch(/secret|a-token|example\.com|jade/);
  });

  test("names a port that is in use", async () => {
    const first = start(runtime, ["serve", "--port", "0"]);
    const [, port] = await first.waitFor(/:(\d+)\n/);
    expect(await run(runtime, ["serve", "--port", port])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("the port is in use"),
    });
    await first.stop();
  });
});

test.each([
  [{}, 200, "RESEARCH"],
  [{ PANDA_KEY: KEYS.key }, 500, "PANDA_TOKEN"],
  [{ PANDA_ONLINE: "1", PANDA_RPC_URL: "http://127.0.0.1:1" }, 500, "PANDA_PUBLIC"],
  [{ PANDA_POLICY: '{"version":"v","evidnce":{}}' }, 500, "evidnce"],
])("a Worker with the variables %#", async (variables, status, word) => {
  const worker = await startWorker(variables);
  const response = await fetch(worker.url + CHECK, { method: "POST", body: LINE });
  expect([response.status, await response.text()]).toEqual([status, expect.stringContaining(word)]);
  await worker.stop();
});
