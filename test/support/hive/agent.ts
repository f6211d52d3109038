// An agent as an outsider would write one: viem signs, and the official MCP clients carry the calls.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as OlderClient } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StreamableHTTPClientTransport as OlderStreamable } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { canonicalJson } from "../../../core/base/canonical.ts";

export const newAccount = () => privateKeyToAccount(generatePrivateKey());
export const randomHex = (bytes) => `0x${Buffer.from(crypto.getRandomValues(new Uint8Array(bytes))).toString("hex")}`;

export async function request(url, body = undefined, headers = {}) {
  const response = await fetch(url, {
    method: body === undefined ? "GET" : "POST",
    body: JSON.stringify(body),
    headers,
  });
  return { status: response.status, headers: response.headers, body: await response.json() };
}

/** The body for /auth/verify. */
export async function answerChallenge(url, account, signer = account) {
  const { body } = await request(`${url}/auth/challenge`, { address: account.address });
  return {
    address: account.address,
    nonce: body.nonce,
    signature: await signer.signMessage({ message: body.statement }),
  };
}

export async function signMessage(
  account,
  type,
  body,
  { task = undefined, parent = undefined, from = account.address } = {},
) {
  const message = { v: "0", from, nonce: crypto.randomUUID(), type, task, parent, body };
  const signed = { ...message, from: from.toLowerCase(), task: task ?? null, parent: parent ?? null };
  return { ...message, sig: await account.signMessage({ message: canonicalJson(signed) }) };
}

/** A discovery of an event that no chain knows, unless `fields` say otherwise. */
export function discoveryBody(fields = {}) {
  const event = { contractAddress: randomHex(20), txHash: randomHex(32), timestamp: 1_767_225_600 };
  return { chain: "BNB Chain", anomalyType: "Large Token Transfer", ...event, ...fields };
}

/** One JSON-RPC request with no client library, which costs a test far less. */
export function postMcp(url, token, message, path = "/mcp") {
  const headers = {
    authorization: `Bearer ${token}`,
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
  };
  return fetch(url + path, { method: "POST", headers, body: JSON.stringify({ jsonrpc: "2.0", id: 1, ...message }) });
}

const ABOUT = { name: "test-agent", version: "1" };
const CLIENTS = {
  current: () => [new Client(ABOUT, { versionNegotiation: { mode: "auto" } }), StreamableHTTPClientTransport],
  older: () => [new OlderClient(ABOUT), OlderStreamable],
  sse: () => [new OlderClient(ABOUT), SSEClientTransport],
};

/**
 * Logs in. `transport` is "current" (the 2.x client), "older" (1.x, Streamable HTTP), "sse" (1.x), or none for plain
 * requests. A call gives the tool's JSON, which has `error` on a failure, and `status` too if HTTP refused it.
 *
 * @example
 * const agent = await joinHive(hive.url, { transport: "current" });
 * const { threadId, messageId } = await agent.discover({ contractAddress, txHash });
 * await agent.close();
 */
export async function joinHive(url, { account = newAccount(), transport = undefined } = {}) {
  const { body: login } = await request(`${url}/auth/verify`, await answerChallenge(url, account));
  if (login.error) throw new Error(login.error);
  const [client, Transport] = CLIENTS[transport]?.() ?? [];
  const requestInit = { headers: { authorization: `Bearer ${login.token}` } };
  await client?.connect(new Transport(new URL(`${url}/mcp`), { requestInit }));

  const read = ({ content, isError = false }) => {
    const value = JSON.parse(content[0].text);
    if (content.length !== 1 || isError !== "error" in value)
      throw new Error("a result is one block, marked if it failed");
    return value;
  };
  const call = async (name, input = {}) => {
    const params = { name, arguments: input };
    if (client) return read(await client.callTool(params));
    const response = await postMcp(url, login.token, { method: "tools/call", params });
    if (!response.ok) return { status: response.status, ...(await response.json()) };
    return read(JSON.parse(/\{.*/.exec(await response.text())[0]).result);
  };
  const send = async (type, body, links) =>
    call("contribute", { message: await signMessage(account, type, body, links) });
  return {
    ...login,
    account,
    address: account.address.toLowerCase(),
    client,
    call,
    send,
    talk: (action, input = {}) => call("coordinator_talk", { action, ...input }),
    discover: (fields = {}) => send("discovery", discoveryBody(fields)),
    investigate: (task, evidence = crypto.randomUUID(), investigationType = "Wallet Behavior Analysis") =>
      send("investigation", { investigationType, evidence }, { task }),
    conclude: (task, conclusion = "High Risk", rationale = crypto.randomUUID()) =>
      send("synthesis", { conclusion, rationale }, { task }),
    close: () => client?.close(),
  };
}
