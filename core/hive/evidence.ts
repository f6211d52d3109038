import { type AbiEvent, decodeEventLog, type Hex, parseAbi, toEventSelector } from "viem";
import { type Address, sameAddress, ZERO_ADDRESS } from "../base/address.ts";
import type { Thread } from "./records.ts";
import type { AnomalyType } from "./vocabulary.ts";

const EVENTS: readonly AbiEvent[] = parseAbi([
  "event Transfer(address indexed, address indexed, uint256)",
  "event Approval(address indexed, address indexed, uint256)",
  // V2, then V3, then PancakeSwap's own V3.
  "event Mint(address indexed, uint256, uint256)",
  "event Mint(address, address indexed, int24 indexed, int24 indexed, uint128, uint256, uint256)",
  "event Burn(address indexed, uint256, uint256, address indexed)",
  "event Burn(address indexed, int24 indexed, int24 indexed, uint128, uint256, uint256)",
  "event Swap(address indexed, uint256, uint256, uint256, uint256, address indexed)",
  "event Swap(address indexed, address indexed, int256, int256, uint160, uint128, int24)",
  "event Swap(address indexed, address indexed, int256, int256, uint160, uint128, int24, uint128, uint128)",
  "event PairCreated(address indexed, address indexed, address, uint256)",
  "event PoolCreated(address indexed, address indexed, uint24 indexed, int24, address)",
  "event Upgraded(address indexed)",
  "event AdminChanged(address, address)",
  "event OwnershipTransferred(address indexed, address indexed)",
  "event RoleGranted(bytes32 indexed, address indexed, address indexed)",
]);
const EVENT_BY_TOPIC = new Map<string | undefined, AbiEvent>(EVENTS.map((event) => [toEventSelector(event), event]));

const PROVING_EVENTS: Readonly<Record<AnomalyType, readonly string[]>> = {
  "Large Token Transfer": ["Transfer"],
  "Significant Holder Threshold Crossed": ["Transfer"],
  "Liquidity Removal": ["Burn"],
  "Liquidity Addition": ["Mint"],
  "Suspicious Approval": ["Approval"],
  "Proxy Implementation Changed": ["Upgraded", "AdminChanged"],
  "Smart Money / Whale Accumulation": ["Transfer", "Swap"],
  "New Liquidity Pool Created": ["PairCreated", "PoolCreated"],
  "Ownership / Admin Change": ["OwnershipTransferred", "RoleGranted", "AdminChanged"],
  "Tax or Blacklist Change": [],
};

/** Stands for the transaction itself, where no log is needed. */
const THE_CALL = -1;

/** Hex is in lower case. */
export interface MinedTransaction {
  readonly succeeded: boolean;
  readonly to: Address | null;
  readonly logs: readonly { readonly address: Address; readonly topics: readonly Hex[]; readonly data: Hex }[];
}

const RELATIONS = ["contract", "pool", "argument"] as const;

interface Proof {
  /** The log's place in its receipt, which stays the same if the transaction moves to another block. */
  readonly position: number;
  /** Null when the proof is the transaction itself. */
  readonly event: string | null;
  readonly address: Address;
  /** The log comes from the cited contract, or from a pool of it, or names it as an argument. */
  readonly relation: (typeof RELATIONS)[number];
}

export interface Evidence {
  /** `mismatch`: the chain says otherwise. `unverified`: the chain could not be asked. Neither pays by itself. */
  readonly status: "verified" | "mismatch" | "unverified";
  readonly reason: string;
  /** The strongest first. */
  readonly proofs: readonly Proof[];
}

type Claim = Pick<Thread, "anomalyType" | "contractAddress">;

export function unverified(reason: string): Evidence {
  return { status: "unverified", reason, proofs: [] };
}

/** The other contracts whose logs would prove the claim if they turn out to be pools of the cited one. */
export function possiblePools(claim: Claim, receipt: MinedTransaction): Address[] {
  const emitters = eventsOf(receipt, PROVING_EVENTS[claim.anomalyType]).map((log) => log.address);
  return [...new Set(emitters)].filter((address) => address !== claim.contractAddress);
}

/** Whether `token` itself logged a transfer to or from `holder`. */
export function tokenMoved(receipt: MinedTransaction, token: Address, holder: Address): boolean {
  return eventsOf(receipt, ["Transfer"]).some((log) => log.address === token && names(log.args, holder));
}

export function judgeEvidence(claim: Claim, receipt: MinedTransaction, pools: readonly Address[]): Evidence {
  const { anomalyType, contractAddress } = claim;
  const wanted = PROVING_EVENTS[anomalyType];
  const mismatch = (reason: string): Evidence => ({ status: "mismatch", reason, proofs: [] });
  if (!receipt.succeeded) return mismatch("the transaction failed");
  if (wanted.length === 0) {
    if (receipt.to !== contractAddress) return mismatch("the transaction was not sent to the contract");
    const proof: Proof = { position: THE_CALL, event: null, address: contractAddress, relation: "contract" };
    return { status: "verified", reason: "the transaction was sent to the contract and succeeded", proofs: [proof] };
  }
  const logs = eventsOf(receipt, wanted);
  const proofs = logs.flatMap(({ position, event, address, args }): Proof[] => {
    if (address === contractAddress) return [{ position, event, address, relation: "contract" }];
    if (pools.includes(address)) return [{ position, event, address, relation: "pool" }];
    return names(args, contractAddress) ? [{ position, event, address, relation: "argument" }] : [];
  });
  const [best] = proofs.sort((a, b) => RELATIONS.indexOf(a.relation) - RELATIONS.indexOf(b.relation));
  if (best === undefined) {
    const kind = `${wanted.join(" or ")} log`;
    return mismatch(logs.length === 0 ? `the transaction has no ${kind}` : `no ${kind} concerns the contract`);
  }
  return { status: "verified", reason: `the transaction's ${best.event} log ${WORDING[best.relation]}`, proofs };
}

const WORDING = {
  contract: "comes from the contract",
  pool: "comes from a pool of the contract",
  argument: "names the contract, but comes from another",
};

function eventsOf(receipt: MinedTransaction, wanted: readonly string[]) {
  return receipt.logs.flatMap(({ address, topics, data }, position) => {
    const event = EVENT_BY_TOPIC.get(topics[0]);
    if (event === undefined || !wanted.includes(event.name)) return [];
    return [{ position, event: event.name, address, args: argumentsOf(event, topics, data) }];
  });
}

/** None when the contract indexes other arguments than the standard does. */
function argumentsOf(event: AbiEvent, topics: readonly Hex[], data: Hex): readonly unknown[] {
  try {
    return Object.values(decodeEventLog({ abi: [event], topics: topics as [Hex], data, strict: false }).args ?? []);
  } catch {
    return [];
  }
}

/** The zero address stands for "nobody" in every mint and burn. */
function names(args: readonly unknown[], address: Address): boolean {
  return address !== ZERO_ADDRESS && args.some((value) => typeof value === "string" && sameAddress(value, address));
}
