import { concat, encodeAbiParameters, getCreate2Address, keccak256, parseAbiParameters } from "viem/utils";
import { type Address, lowerAddress } from "../../base/address.ts";
import { PANCAKESWAP } from "../../base/bsc.ts";
import { V3_FEE_TIERS } from "../../base/pancakeswap.ts";
import { TRUSTED_TOKENS } from "./pools.ts";

const V2_PAIR_CODE_HASH = "0x00fb7f630766e6a796048ea87d01acd3068e8ff67d078148a3fa3f4a84f69bd5";
const V3_POOL_CODE_HASH = "0x6ce8eb472fa82df5469c6ab6d485f17c3ad13c8cd7af59b3d4a8026c5ce0f7e2";

/** Where PancakeSwap's factories put a token's pools against trusted tokens. For offline runs, which cannot ask them. */
export function derivedPools(token: Address): Address[] {
  const v3Key = parseAbiParameters("address, address, uint24");
  return TRUSTED_TOKENS.flatMap((quote) => {
    const pair = token < quote ? ([token, quote] as const) : ([quote, token] as const);
    return [
      getCreate2Address({
        from: PANCAKESWAP.v2Factory,
        salt: keccak256(concat(pair)),
        bytecodeHash: V2_PAIR_CODE_HASH,
      }),
      ...V3_FEE_TIERS.map((fee) => {
        const salt = keccak256(encodeAbiParameters(v3Key, [...pair, fee]));
        return getCreate2Address({ from: PANCAKESWAP.v3Deployer, salt, bytecodeHash: V3_POOL_CODE_HASH });
      }),
    ].map(lowerAddress);
  });
}
