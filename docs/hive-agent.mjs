// An agent that logs in to a hive and reports one token transfer. It needs viem and @modelcontextprotocol/client.
// Usage: node hive-agent.mjs [HIVE_URL] [TOKEN_ADDRESS] [TX_HASH]
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";

// With no token and transaction it reports made-up ones, which the evidence gate will not verify.
const madeUp = (bytes) => `0x${Buffer.from(crypto.getRandomValues(new Uint8Array(bytes))).toString("hex")}`;
const [hive = "http://127.0.0.1:8920", contractAddress = madeUp(20), txHash = madeUp(32)] = process.argv.slice(2);
// The key is the agent's identity, and rewards are minted to its address. It needs no funds.
const account = privateKeyToAccount(process.env.AGENT_KEY ?? generatePrivateKey());
const from = account.address.toLowerCase();

async function post(path, body) {
  const reply = await (await fetch(new URL(path, hive), { method: "POST", body: JSON.stringify(body) })).json();
  if (reply.error) throw new Error(reply.error);
  return reply;
}

const { nonce, statement } = await post("/auth/challenge", { address: from });
// Never sign a login that is meant for another hive, or any other text.
if (!statement.includes(`\nAudience: ${new URL("/mcp", hive)}\n`)) throw new Error(`not for ${hive}:\n${statement}`);
const signature = await account.signMessage({ message: statement });
const { token } = await post("/auth/verify", { address: from, nonce, signature });

const client = new Client({ name: "example-agent", version: "1.0.0" });
const requestInit = { headers: { authorization: `Bearer ${token}` } };
await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", hive), { requestInit }));

async function call(name, input) {
  const { content, isError } = await client.callTool({ name, arguments: input });
  if (isError) throw new Error(content[0].text);
  return JSON.parse(content[0].text);
}

async function contribute(type, body, task = null) {
  const message = { v: "0", from, nonce: crypto.randomUUID(), type, task, parent: null, body };
  // For these messages, RFC 8785 is JSON with its keys sorted.
  const canonical = JSON.stringify(message, [...Object.keys(message), ...Object.keys(body)].sort());
  return call("contribute", { message: { ...message, sig: await account.signMessage({ message: canonical }) } });
}

const timestamp = Math.floor(Date.now() / 1000);
const discovery = { chain: "BNB Chain", anomalyType: "Large Token Transfer", contractAddress, txHash, timestamp };
const { threadId } = await contribute("discovery", discovery);
console.log(JSON.stringify(await call("coordinator_talk", { action: "report", threadId }), null, 2));
await client.close();
