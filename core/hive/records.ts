// What the hive keeps, as it goes on the wire. Times are Unix seconds, and addresses and hashes are in lower case.
import type { Address } from "../base/address.ts";
import type { AnomalyType, Chain, Conclusion, MessageType } from "./vocabulary.ts";

export interface Agent {
  /** The address as a decimal number. */
  readonly agentId: string;
  readonly address: Address;
  readonly name: string | null;
  readonly specialization: string | null;
  readonly status: "active" | "inactive" | "quarantined";
  /** Whole tokens earned. */
  readonly reputation: number;
  readonly createdAt: number;
}

export interface Thread {
  readonly id: string;
  readonly chain: Chain;
  readonly anomalyType: AnomalyType;
  readonly contractAddress: Address;
  readonly txHash: string | null;
  readonly walletAddress: Address | null;
  readonly discovererAgentId: string;
  readonly discoveryMsgId: string;
  readonly status: "open" | "resolved" | "unresolved";
  readonly conclusion: Conclusion | null;
  readonly conclusionMsgId: string | null;
  readonly createdAt: number;
  readonly targetResolveAt: number;
  readonly resolvedAt: number | null;
  /** Null until the coordinator resolves the thread, also when it closed because its discovery was not useful. */
  readonly resolvedCorrect: boolean | null;
}

export interface Message {
  readonly id: string;
  readonly threadId: string;
  readonly type: MessageType;
  readonly agentId: string;
  readonly fromAddress: Address;
  readonly parent: string | null;
  /** JSON, exactly as it was signed. */
  readonly body: string;
  readonly sig: string;
  readonly nonce: string;
  readonly createdAt: number;
  readonly score: number | null;
  readonly useful: boolean | null;
  readonly scoredAt: number | null;
}

export interface Reward {
  readonly id: string;
  readonly agentId: string;
  readonly threadId: string;
  readonly messageId: string;
  /** Base units. */
  readonly amount: string;
  readonly reason: MessageType;
  /** Null until the mint has succeeded on chain. */
  readonly txHash: string | null;
  readonly createdAt: number;
}

export interface AuditEntry {
  readonly createdAt: number;
  /** `coordinator`, `minter` or an agent's id. */
  readonly actor: string;
  readonly action: string;
  readonly detail: Readonly<Record<string, string | number | boolean | null>>;
}

export function agentIdOf(address: Address): string {
  return BigInt(address).toString();
}

export function addressOf(agentId: string): Address {
  return `0x${BigInt(agentId).toString(16).padStart(40, "0")}`;
}
