import {
  type ContractFunctionArgs,
  type ContractFunctionName,
  type ContractFunctionReturnType,
  decodeFunctionResult,
  type EncodeFunctionDataParameters,
  encodeFunctionData,
  type Hex,
  parseAbi,
  prepareEncodeFunctionData,
} from "viem";
import type { Address } from "../../../core/base/address.ts";

const ABI = parseAbi([
  "function name() view returns (string)",
  "function symbol() view returns (string)",
  "function decimals() view returns (uint256)",
  "function totalSupply() view returns (uint256)",
  "function balanceOf(address) view returns (uint256)",
  "function approve(address, uint256)",
  "function mint(address, uint256)",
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
const prepared = new Map<Name, object>();

/** @example call(token, "balanceOf", [holder]) */
export function call<N extends Name>(
  to: Address,
  functionName: N,
  args?: ContractFunctionArgs<typeof ABI, Mutability, N>,
): Call<ContractFunctionReturnType<typeof ABI, Mutability, N>> {
  const item =
    prepared.get(functionName) ?? prepareEncodeFunctionData({ abi: ABI, functionName: functionName as Name });
  prepared.set(functionName, item);
  return {
    to,
    data: encodeFunctionData({ ...item, args } as EncodeFunctionDataParameters),
    decode: (data) =>
      orNull(() => decodeFunctionResult({ abi: ABI, functionName: functionName as Name, data }) as never),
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
