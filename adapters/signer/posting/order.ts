import { formatUnits } from "viem";
import type { Address } from "../../../core/base/address.ts";
import { symbolOf } from "../../../core/base/bsc.ts";
import { type Decimal, MAX_UINT256, parseDecimal, powerOfTen } from "../../../core/base/decimal.ts";
import { ConfigError } from "../../../core/base/errors.ts";
import { quoted } from "../../../core/base/printable.ts";
import type { Arguments } from "../../cli/arguments.ts";
import type { ChainNode } from "../chain/node.ts";
import type { Block } from "../chain/read.ts";
import { tokenOption } from "../options.ts";
import type { Desk } from "../settlement/desk.ts";
import { decimalsOf, isScaledUi } from "../settlement/tokens.ts";

export interface Token {
  readonly address: Address;
  readonly decimals: number;
}

/** What the client asked for, in base units. */
export interface Order {
  readonly tokenIn: Token;
  readonly tokenOut: Token;
  readonly amountIn: bigint;
  readonly minOut: bigint | undefined;
  readonly slippageBps: number | undefined;
  /** The caller's own idea of `amountIn`, which is only checked and never signed. */
  readonly statedRawAmount: string | undefined;
  readonly tipToken: Token;
  readonly isDefaultTipToken: boolean;
  readonly tip: bigint;
}

/** The order as the command line has it. It needs no node, so a slip is named before any is asked. */
export function readRequest(args: Arguments) {
  if (args.has("min-out") && args.has("slippage-bps")) {
    throw new ConfigError("give --min-out or --slippage-bps, not both");
  }
  const statedRawAmount = args.get("raw-amount");
  if (statedRawAmount !== undefined && !/^\d+$/.test(statedRawAmount)) {
    throw new ConfigError(`--raw-amount must be a whole number of base units, not ${quoted(statedRawAmount)}`);
  }
  return {
    tokens: {
      "token-in": tokenOption(args, "token-in"),
      "token-out": tokenOption(args, "token-out"),
      "tip-token": tokenOption(args, "tip-token"),
    },
    amount: readAmount(args, "amount"),
    minOut: args.has("min-out") ? readAmount(args, "min-out") : undefined,
    slippageBps: args.integer("slippage-bps", 0, 10_000),
    statedRawAmount,
    tip: readAmount(args, "tip"),
  };
}

type Request = ReturnType<typeof readRequest>;

export async function toOrder(request: Request, node: ChainNode, { kernel }: Desk, block: Block): Promise<Order> {
  const defaultTipToken = await kernel.defaultTipToken(block);
  const readToken = async (option: keyof Request["tokens"]): Promise<Token> => {
    const address = request.tokens[option] ?? defaultTipToken;
    const decimals = await decimalsOf(node, address);
    if (decimals === null) throw new ConfigError(`--${option} ${address} is not a token on this chain`);
    const isScaled = await isScaledUi(node, address, block);
    if (isScaled === null) throw new Error(`the node could not say whether ${address} scales its amounts`);
    if (isScaled) throw new ConfigError(`--${option} ${address} scales its amounts (ERC-8056), which is not supported`);
    return { address, decimals };
  };
  const [tokenIn, tokenOut, tipToken] = [
    await readToken("token-in"),
    await readToken("token-out"),
    await readToken("tip-token"),
  ];
  if (tokenIn.address === tokenOut.address) throw new ConfigError("--token-in and --token-out are the same token");
  return {
    tokenIn,
    tokenOut,
    tipToken,
    isDefaultTipToken: tipToken.address === defaultTipToken,
    amountIn: inBaseUnits(request.amount, "amount", tokenIn),
    minOut: request.minOut && inBaseUnits(request.minOut, "min-out", tokenOut),
    slippageBps: request.slippageBps,
    statedRawAmount: request.statedRawAmount,
    tip: inBaseUnits(request.tip, "tip", tipToken),
  };
}

/** `1.5 USDT`, or `1.5 of 0x…`. */
export function describeAmount(amount: bigint, { address, decimals }: Token): string {
  const name = symbolOf(address);
  return `${formatUnits(amount, decimals)} ${name === address ? "of " : ""}${name}`;
}

function readAmount(args: Arguments, option: string): Decimal {
  const text = args.require(option);
  const value = /^\d+(\.\d+)?$/.test(text) ? parseDecimal(text) : null;
  if (value !== null && value.units > 0n) return value;
  throw new ConfigError(`--${option} must be a number of tokens over 0, such as 1250.5, not ${quoted(text)}`);
}

/** Never rounds. */
function inBaseUnits(value: Decimal, option: string, { decimals }: Token): bigint {
  const [scaled, divisor] = [value.units * powerOfTen(decimals), powerOfTen(value.scale)];
  if (scaled % divisor !== 0n)
    throw new ConfigError(`--${option} has more decimal places than the token's ${decimals}`);
  if (scaled / divisor > MAX_UINT256) throw new ConfigError(`--${option} is more than any token can count`);
  return scaled / divisor;
}
