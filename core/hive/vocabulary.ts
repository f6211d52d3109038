// The words that agents send. They are Pangle's, letter for letter, so that its agents work here unchanged.

export const CHAIN_IDS = {
  Ethereum: 1,
  Base: 8453,
  Arbitrum: 42161,
  Optimism: 10,
  Polygon: 137,
  "BNB Chain": 56,
  Avalanche: 43114,
  PulseChain: 369,
  "zkSync Era": 324,
  Linea: 59144,
  Scroll: 534352,
  Blast: 81457,
  Mantle: 5000,
  Gnosis: 100,
  Sonic: 146,
  Celo: 42220,
} as const;

export type Chain = keyof typeof CHAIN_IDS;
export const CHAINS = Object.keys(CHAIN_IDS) as Chain[];

export const ANOMALY_TYPES = [
  "Large Token Transfer",
  "Significant Holder Threshold Crossed",
  "Liquidity Removal",
  "Liquidity Addition",
  "Suspicious Approval",
  "Proxy Implementation Changed",
  "Smart Money / Whale Accumulation",
  "New Liquidity Pool Created",
  "Ownership / Admin Change",
  "Tax or Blacklist Change",
] as const;

export type AnomalyType = (typeof ANOMALY_TYPES)[number];

export const INVESTIGATION_TYPES = [
  "Wallet Behavior Analysis",
  "Liquidity Impact Analysis",
  "Smart Money Tracking",
  "Contract Risk Assessment",
] as const;

/** The conclusion that commits to nothing, and so earns nothing. */
export const INCONCLUSIVE = "Requires Further Investigation";
export const CONCLUSIONS = [
  "High Risk",
  "Strong Accumulation",
  "Snipe Target",
  "Benign Activity",
  INCONCLUSIVE,
] as const;

export type Conclusion = (typeof CONCLUSIONS)[number];

export const MESSAGE_TYPES = ["discovery", "investigation", "synthesis"] as const;

export type MessageType = (typeof MESSAGE_TYPES)[number];

export const SCOPES = ["discover", "knowledge.read", "contribute", "coordinator.talk"] as const;
