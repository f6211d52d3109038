import type { AbiFunction, ContractFunctionArgs, ContractFunctionName, ContractFunctionReturnType, Hex } from "viem";
import { concat, decodeFunctionResult, encodeAbiParameters, parseAbi, toFunctionSelector } from "viem/utils";
import type { Address } from "../../../core/base/address.ts";

const ABI = parseAbi([
  "function name() view returns (string)",
  "function symbol() view returns (string)",
  "function decimals() view returns (uint256)",
  "function totalSupply() view returns (uint256)",
  "function balanceOf(address) view returns (uint256)",
  "function approve(address, uint256)",
  "function deposit() payable",
  "function owner() view returns (address)",
  "function getOwner() view returns (address)",
  "function implementation() view returns (address)",
  "function latestRoundData() view returns (uint80, int256, uint256, uint256, uint80)",
  "function getPair(address, address) view returns (address)",
  "function getPool(address, address, uint24) view returns (address)",
  "function token0() view returns (address)",
  "function token1() view returns (address)",
  "function getReserves() view returns (uint112, uint112)",
  "function slot0() view returns (uint160)",
  "function liquidity() view returns (uint128)",
  "function quoteExactInputSingle((address, address, uint256, uint24, uint160)) returns (uint256)",
  "function exactInputSingle((address, address, uint24, address, uint256, uint256, uint256, uint160)) payable",
  "function swapExactTokensForTokensSupportingFeeOnTransferTokens(uint256, uint256, address[], address, uint256)",
]);

type Mutability = "view" | "nonpayable" | "payable";
type Name = ContractFunctionName<typeof ABI>;

export interface Call<T = unknown> {
  readonly to: Address;
  readonly data: Hex;
  readonly value?: bigint;
  /** Null if the bytes are not what the function returns. WBNB, for one, answers any unknown call with none. */
  decode(returned: Hex): T | null;
}

// Hashing a signature costs more than the rest of encoding, and a run makes over a hundred calls.
const FUNCTIONS = new Map(
  ABI.map((item) => [item.name, { item: item as AbiFunction, selector: toFunctionSelector(item) }]),
);

/** @example call(token, "balanceOf", [holder]) */
export function call<N extends Name>(
  to: Address,
  name: N,
  args?: ContractFunctionArgs<typeof ABI, Mutability, N>,
): Call<ContractFunctionReturnType<typeof ABI, Mutability, N>> {
  const { item, selector } = FUNCTIONS.get(name) as { item: AbiFunction; selector: Hex };
  return {
    to,
    data: concat([selector, encodeAbiParameters(item.inputs, (args ?? []) as unknown[])]),
    decode: (data) => orNull(() => decodeFunctionResult({ abi: [item], data }) as never),
  };
}

/** For decoding bytes that anyone may have written. */
export function orNull<T>(decode: () => T): T | null {
  try {
    return decode();
  } catch {
    return null;
  }
}
