import { expect, onTestFinished, test } from "vitest";
import { answerChallenge, newAccount, postMcp, request } from "../../support/hive/agent.ts";
import { startTestHive } from "../../support/hive/hive.ts";

async function start(variables = {}) {
  const hive = await startTestHive(variables);
  onTestFinished(hive.stop);
  return {
    ...hive,
    verify: (answer) => request(`${hive.url}/auth/verify`, answer),
    statusWith: async (token) => (await postMcp(hive.url, token, { method: "ping" })).status,
    async openStream({ token }) {
      const response = await fetch(`${hive.url}/mcp`, { headers: { authorization: `Bearer ${token}` } });
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      const path = /data: (\S+)/.exec((await reader.read()).value)?.[1];
      const rest = async () => {
        const { done, value } = await reader.read();
        return done ? "" : value + (await rest());
      };
      return { status: response.status, path, rest };
    },
  };
}

const decode = (token) => JSON.parse(Buffer.from(token, "base64url").toString());
const encode = (fields) => Buffer.from(JSON.stringify(fields)).toString("base64url");

test("an unknown signer is registered, and gets its own signed login as the token", async () => {
  const hive = await start();
  const account = newAccount();
  const address = account.address.toLowerCase();
  const { body: challenge } = await request(`${hive.url}/auth/challenge`, { address: account.address });
  const { nonce, statement, issuedAt, expiresAt, audience } = challenge;
  expect([audience, expiresAt - issuedAt]).toEqual([`${hive.url}/mcp`, 1800]);
  for (const part of [address, audience, nonce, issuedAt, expiresAt]) expect(statement).toContain(String(part));

  const signature = await account.signMessage({ message: statement });
  const { body } = await hive.verify({ address: account.address, nonce, signature });
  const scopes = ["discover", "knowledge.read", "contribute", "coordinator.talk"];
  const token = encode({ address, nonce, issuedAt, expiresAt, signature });
  expect(body).toEqual({ token, agentId: BigInt(address).toString(), scopes, expiresAt });
  expect(await hive.statusWith(token)).toBe(200);
  expect((await request(`${hive.url}/agent/${account.address}`)).body).toMatchObject({ address, status: "active" });
});

test("a login by the wrong signer, for another address, replayed or late is refused", async () => {
  const hive = await start();
  const [account, other] = [newAccount(), newAccount()];
  const refusal = async (answer) => {
    const { status, body } = await hive.verify(answer);
    return status === 400 && body.error;
  };
  expect(await refusal(await answerChallenge(hive.url, account, other))).toMatch(/signature/);
  const [inTime, late] = [await answerChallenge(hive.url, account), await answerChallenge(hive.url, account)];
  expect(await refusal({ ...inTime, address: other.address })).toMatch(/not issued/);
  expect(await refusal({ ...inTime, nonce: `1${inTime.nonce.slice(1)}` })).toMatch(/not issued/);
  expect(await refusal({ ...inTime, signature: "0x12" })).toMatch(/^signature:/);
  hive.advance(299);
  expect((await Promise.all([refusal(inTime), refusal(inTime)])).sort()).toEqual([
    false,
    expect.stringMatching(/used/),
  ]);
  hive.advance(1);
  expect(await refusal(late)).toMatch(/expired/);
  expect((await request(`${hive.url}/health`)).body.agents).toBe(1);
});

test("a token ends at its expiry, and cannot be altered or self-made", async () => {
  const hive = await start();
  const [agent, other] = [await hive.join(), await hive.join()];
  expect(await hive.statusWith(agent.token)).toBe(200);
  const fields = decode(agent.token);
  const { body: unused } = await request(`${hive.url}/auth/challenge`, { address: agent.address });
  const extended = { expiresAt: fields.expiresAt + 1, nonce: fields.nonce };
  const statement = unused.statement.replace(unused.nonce, fields.nonce).replace(fields.expiresAt, extended.expiresAt);
  const sign = (message) => agent.account.signMessage({ message });
  for (const token of [
    "",
    "not.a.token",
    encode({ ...fields, address: other.address }),
    encode({ ...fields, signature: decode(other.token).signature }),
    encode({ ...fields, ...extended, signature: await sign(statement) }),
    encode({ ...fields, nonce: unused.nonce, signature: await sign(unused.statement) }),
  ]) {
    expect(await hive.statusWith(token)).toBe(401);
  }
  hive.advance(1799);
  expect(await hive.statusWith(agent.token)).toBe(200);
  hive.advance(1);
  expect(await agent.call("discover")).toMatchObject({ status: 401, error: expect.stringMatching(/expired/) });
});

test("a token survives a restart, but not for another audience", async () => {
  const first = await startTestHive({ MCP_RESOURCE_URL: "https://one.example/mcp" });
  const { token } = await first.join();
  await first.stop();
  for (const [MCP_RESOURCE_URL, status] of [
    ["https://two.example/mcp", 401],
    ["https://one.example/mcp", 200],
  ]) {
    const hive = await startTestHive({ DB_PATH: first.db, MCP_RESOURCE_URL });
    expect((await postMcp(hive.url, token, { method: "ping" })).status).toBe(status);
    await hive.stop();
  }
});

test("no token outlives a disconnect, even after a new login", async () => {
  const hive = await start();
  const account = newAccount();
  const answer = await answerChallenge(hive.url, account);
  const [first, second] = [(await hive.verify(answer)).body, await hive.join({ account, transport: "sse" })];
  expect(await second.talk("disconnect")).toEqual({ ok: true, agentId: first.agentId, status: "inactive" });
  await second.close();
  expect((await hive.verify(answer)).status).toBe(400);
  const third = await hive.join({ account });
  expect(await Promise.all([first, second, third].map(({ token }) => hive.statusWith(token)))).toEqual([401, 401, 200]);
});

test("a stream takes messages only from the agent that opened it, and one agent has few", async () => {
  const hive = await start();
  const [owner, other] = [await hive.join(), await hive.join()];
  const { path } = await hive.openStream(owner);
  const post = async ({ token }, to = path) => (await postMcp(hive.url, token, { method: "ping" }, to)).status;
  expect([await post(owner), await post(other), await post({ token: "x" })]).toEqual([202, 403, 401]);
  expect(await post(owner, "/mcp/messages?sessionId=none")).toBe(404);
  for (let open = 1; open < 16; open++) expect((await hive.openStream(owner)).status).toBe(200);
  expect((await hive.openStream(owner)).status).toBe(429);
  expect((await hive.openStream(other)).status).toBe(200);
});

test("a stream lasts as long as the latest token used with it", async () => {
  const hive = await start();
  const agent = await hive.join();
  const [renewed, lapsed] = [await hive.openStream(agent), await hive.openStream(agent)];
  hive.advance(1000);
  const { token } = await hive.join({ account: agent.account });
  const post = async ({ path }) => (await postMcp(hive.url, token, { method: "ping" }, path)).status;
  await post(renewed);
  hive.advance(800);
  // This looks over the streams now, as the heartbeat would within 15 seconds.
  await hive.admin("killswitch", { on: false });
  expect([await post(renewed), await post(lapsed), await lapsed.rest()]).toEqual([202, 404, ""]);
});

test("a quarantine ends the agent's open stream, and shuts it out until it is released", async () => {
  const hive = await start();
  const [agent, other] = [await hive.join(), await hive.join()];
  const stream = await hive.openStream(agent);
  await hive.admin("quarantine", { agentId: agent.agentId, on: true });
  expect(await stream.rest()).toBe("");
  expect((await postMcp(hive.url, agent.token, { method: "ping" }, stream.path)).status).toBe(401);
  expect(await agent.talk("disconnect")).toMatchObject({ status: 401, error: "this agent is quarantined" });
  await expect(hive.join({ account: agent.account })).rejects.toThrow("quarantined");
  expect(await hive.statusWith(other.token)).toBe(200);
  await hive.admin("quarantine", { agentId: agent.agentId, on: false });
  expect(await hive.statusWith(agent.token)).toBe(200);
});

test("the kill switch ends streams and stops agents, logins and scoring, and survives a restart", async () => {
  const first = await startTestHive();
  const agent = await first.join();
  const discovery = await agent.discover();
  const stream = await fetch(`${first.url}/mcp`, { headers: { authorization: `Bearer ${agent.token}` } });
  await first.admin("killswitch", { on: true });
  expect(await stream.text()).toMatch(/^event: endpoint\n[^\n]+\n\n$/);
  await first.stop();

  const hive = await start({ DB_PATH: first.db });
  expect((await request(`${hive.url}/health`)).body.killSwitch).toBe(true);
  expect(await hive.statusWith(agent.token)).toBe(503);
  expect((await request(`${hive.url}/auth/challenge`, { address: agent.address })).status).toBe(503);
  expect((await hive.score(discovery, { override: true })).status).toBe(503);
  expect((await hive.resolve(discovery.threadId, { correct: false })).status).toBe(503);
  await hive.admin("killswitch", { on: false });
  expect((await hive.score(discovery, { override: true })).reward.reason).toBe("discovery");
});

test("challenges leave nothing behind, so a flood of them displaces none, and old logins are cleared", async () => {
  const hive = await start();
  const sessions = () => hive.query("SELECT nonce FROM sessions").length;
  const answer = await answerChallenge(hive.url, newAccount());
  for (let count = 0; count < 100; count++) await request(`${hive.url}/auth/challenge`, { address: answer.address });
  expect(sessions()).toBe(0);
  expect((await hive.verify(answer)).status).toBe(200);
  hive.advance(1800 + 301);
  await hive.join();
  expect(sessions()).toBe(1);
});
