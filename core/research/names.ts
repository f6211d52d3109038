export const TOOLS = {
  get_token_identity: "Whether the address is a token on BNB Smart Chain, with its name, decimals and supply.",
  get_market_snapshot: "The token's deepest PancakeSwap pool, its liquidity in USD, and how much of that is locked.",
  get_liquidity_quote: "The price impact of buying and of selling an order of the given size.",
  get_sell_simulation: "Whether an order of the given size can be bought and sold again, and at what taxes.",
  get_contract_permissions: "Whether anyone can mint, pause, blacklist, change taxes or upgrade the token.",
  get_holder_distribution: "The share of the ten largest holders, leaving out pools, burns and long locks.",
  get_source_provenance: "Whether the token's source code is published and verified.",
} as const;

export type Tool = keyof typeof TOOLS;
export const TOOL_NAMES = Object.keys(TOOLS) as Tool[];
export const TOOLS_NEEDING_ORDER: readonly Tool[] = ["get_liquidity_quote", "get_sell_simulation"];

/** Each source's name in output, and its name in a sentence. */
export const SOURCES = {
  node: "the node",
  goplus: "GoPlus",
  sourcify: "Sourcify",
  etherscan: "Etherscan",
  "honeypot-is": "honeypot.is",
} as const;

export type Source = keyof typeof SOURCES;
export type Provider = Exclude<Source, "node">;
export const SOURCE_NAMES = Object.keys(SOURCES) as Source[];
