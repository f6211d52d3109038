import { BaseError, type Hex, http, pad, toFunctionSelector } from "viem";
import * as z from "zod";
import { type Address, lowerAddress } from "../../core/base/address.ts";
import {
  type Evidence,
  judgeEvidence,
  type MinedTransaction,
  possiblePools,
  tokenMoved,
  unverified,
} from "../../core/hive/evidence.ts";
import * as field from "../../core/hive/fields.ts";
import type { Thread } from "../../core/hive/records.ts";
import { CHAIN_IDS, type Chain } from "../../core/hive/vocabulary.ts";
import type { Settings } from "./settings.ts";

const TIMEOUT_MS = 10_000;
const MOST_POOLS_ASKED = 16;

const address = field.address.transform(lowerAddress);
const hex = z
  .string()
  .regex(/^0x[0-9a-fA-F]*$/)
  .transform((text) => text.toLowerCase() as Hex);
const receiptSchema = z.object({
  transactionHash: hex,
  status: z.enum(["0x0", "0x1"]),
  to: address.nullish(),
  logs: z.array(z.object({ address, topics: z.array(hex), data: hex })),
});

/** Plain JSON-RPC. A client's `call` is not used, since it would fetch any URL that a cited contract names (ERC-3668). */
type Ask = (method: string, ...params: unknown[]) => Promise<unknown>;

/** A failure in our own words. A library's may quote the node's URL, which often holds a key. */
class Unanswered extends Error {}

/** Asks the thread's chain whether its discovery happened. It never throws: what it cannot find out is unverified. */
export async function gatherEvidence(thread: Thread, { evidenceRpcs }: Settings): Promise<Evidence> {
  if (thread.txHash === null) return unverified("the discovery cites no transaction");
  try {
    const ask = await connect(thread.chain, evidenceRpcs);
    const receipt = await readReceipt(ask, thread.txHash);
    const candidates = possiblePools(thread, receipt).slice(0, MOST_POOLS_ASKED);
    const answers = await Promise.allSettled(
      candidates.map(async (pool) => ((await isPoolOf(ask, pool, thread.contractAddress, receipt)) ? [pool] : [])),
    );
    const pools = answers.flatMap((answer) => (answer.status === "fulfilled" ? answer.value : []));
    const evidence = judgeEvidence(thread, receipt, pools);
    // An unanswered question cannot undo a proof, but it may hide one.
    const isSettled = evidence.status === "verified" || answers.every(({ status }) => status === "fulfilled");
    return isSettled ? evidence : unverified("the node did not say which contracts are pools of the cited one");
  } catch (error) {
    return unverified(
      error instanceof Unanswered ? error.message : `the node for ${thread.chain} gave no usable answer`,
    );
  }
}

/** Whether `owner` holds an ERC-8004 identity: null if the registry could not be asked. Undefined with no registry. */
export async function readCredential(owner: Address, { identityRegistry, evidenceRpcs }: Settings) {
  if (identityRegistry === undefined) return undefined;
  const { chain, address: registry } = identityRegistry;
  const held = await connect(chain, evidenceRpcs)
    .then((ask) => readWord(ask, registry, "balanceOf(address)", owner))
    .catch(() => null);
  return { chain, registry, registered: held === null ? null : held > 0n };
}

async function connect(chain: Chain, urls: Settings["evidenceRpcs"]): Promise<Ask> {
  const url = urls[chain];
  if (url === undefined) throw new Unanswered(`no node is set for ${chain} in EVIDENCE_RPCS`);
  const { request } = http(url, { timeout: TIMEOUT_MS, retryCount: 1 })({});
  const ask: Ask = (method, ...params) => request({ method, params });
  const id = Number(hex.parse(await ask("eth_chainId")));
  if (id !== CHAIN_IDS[chain]) throw new Unanswered(`the node set for ${chain} serves another chain, ${id}`);
  return ask;
}

async function readReceipt(ask: Ask, txHash: string): Promise<MinedTransaction> {
  const reply = await ask("eth_getTransactionReceipt", txHash);
  if (reply === null) throw new Unanswered("the node does not know this transaction");
  const { transactionHash, status, to, logs } = receiptSchema.parse(reply);
  if (transactionHash !== txHash) throw new Unanswered("the node answered about another transaction");
  return { succeeded: status === "0x1", to: to ?? null, logs };
}

/** Any contract can call itself a pool of a token, so the token must bear it out. */
async function isPoolOf(ask: Ask, pool: Address, token: Address, receipt: MinedTransaction): Promise<boolean> {
  const sides = await Promise.all([readWord(ask, pool, "token0()"), readWord(ask, pool, "token1()")]);
  if (!sides.includes(BigInt(token))) return false;
  return tokenMoved(receipt, token, pool) || ((await readWord(ask, token, "balanceOf(address)", pool)) ?? 0n) > 0n;
}

/** Null if the contract has no such function. */
async function readWord(ask: Ask, to: Address, signature: string, argument?: Address): Promise<bigint | null> {
  const data = toFunctionSelector(signature) + (argument === undefined ? "" : pad(argument).slice(2));
  try {
    const word = hex.parse(await ask("eth_call", { to, data }, "latest"));
    return word.length === 66 ? BigInt(word) : null;
  } catch (error) {
    if (error instanceof BaseError && /revert|opcode|out ?of ?gas|EVM error/i.test(error.details)) return null;
    throw error;
  }
}
