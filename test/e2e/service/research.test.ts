import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { NOW, PACKET } from "../../support/cases.ts";
import { KEYS } from "../../support/keys.ts";
import { documentedFetch } from "../../support/openapi.ts";
import { ETHERSCAN_KEY, NODE_KEY } from "../../support/research/stand-ins.ts";
import { startWorld } from "../../support/research/world.ts";
import { SERVERS, startServer } from "../../support/server.ts";

let world;
let sound;
let honeypot;
beforeAll(async () => {
  world = await startWorld();
  sound = { token_address: (await world.launch()).address, order_usd: 50 };
  honeypot = { token_address: (await world.launch({ rules: { blocksSells: true } })).address, order_usd: 50 };
});
afterEach(() => world.standIns.reset());
afterAll(() => world.stop());

describe.each(SERVERS)("research over HTTP on %s", (runtime) => {
  let server;
  let post;
  beforeAll(async () => {
    server = await startServer(runtime, { key: KEYS.key, online: world.standIns.env });
    const request = await documentedFetch(server.url);
    post = (path, value) => request(path, { body: JSON.stringify(value) });
    await world.chain.mine();
  });
  afterAll(async () => {
    const { stdout, stderr } = await server.stop("SIGKILL");
    for (const secret of [ETHERSCAN_KEY, NODE_KEY]) expect(stdout + stderr).not.toContain(secret);
  });

  test("reads the local chain, and signs what it observed", async () => {
    const { json: report } = await post("/v1/research", sound);
    expect(report.result.decision).toBe("RESEARCH");
    expect(
      (
        await post("/v1/verify", {
          receipt: report.receipt,
          kind: "research",
          input: report.packet,
          require_observed: true,
        })
      ).json.valid,
    ).toBe(true);
    const { json: blocked } = await post("/v1/validate", { research: honeypot });
    expect([blocked.verdict, blocked.findings.map(({ code }) => code)]).toEqual([
      "BLOCK",
      expect.arrayContaining(["sell_failed"]),
    ]);
  });

  test("takes no endpoint from a request", async () => {
    for (const key of ["rpc", "goplus_url", "timeout"])
      expect((await post("/v1/research", { ...sound, [key]: "off" })).status).toBe(400);
    expect((await post("/v1/research", { ...sound, token_address: "CAKE" })).json.error).toContain("token_address");
    expect(world.standIns.requests).toEqual([]);
  });

  test("shares provider calls, and refuses at once when its queue is full while checks go on", async () => {
    world.standIns.faults = { node: "slow", goplus: "slow" };
    const refused = [];
    for (let count = 0; count < 27; count++)
      post("/v1/research", sound).then(
        (reply) => refused.push(reply),
        () => {},
      );
    await expect.poll(() => refused.length, { timeout: 9000 }).toBe(3);
    for (const { status, headers } of refused) expect([status, headers.get("retry-after")]).toEqual([429, "5"]);
    expect((await post(`/v1/check?now=${NOW}`, PACKET)).json.decision).toBe("RESEARCH");
    await expect
      .poll(() => [world.standIns.count("node"), world.standIns.count("goplus")], { timeout: 9000 })
      .toEqual([8, 1]);
  });
});
