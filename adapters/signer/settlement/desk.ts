import { concat, encodeDeployData, getContractAddress, type Hex, zeroHash } from "viem";
import { type Address, lowerAddress, ZERO_ADDRESS } from "../../../core/base/address.ts";
import { BSC_TOKENS } from "../../../core/base/bsc.ts";
import { ConfigError } from "../../../core/base/errors.ts";
import type { Intent } from "../../../core/settle/job.ts";
import type { Arguments } from "../../cli/arguments.ts";
import type { Option } from "../../cli/command.ts";
import { abi, bytecode } from "../../contracts/settlement/Desk.gen.ts";
import type { ChainNode } from "../chain/node.ts";
import { type Block, read, tryRead, view } from "../chain/read.ts";
import type { Call } from "../chain/sender.ts";
import { addressOption } from "../options.ts";
import { BSC_KERNEL, Kernel } from "./kernel.ts";

export interface Desk {
  readonly address: Address;
  readonly judge: Address;
  readonly kernel: Kernel;
  readonly firstJobId: number;
}

export const HOP_TOKENS: readonly Address[] = Object.values(BSC_TOKENS);
/** The keyless CREATE2 factory that most chains have, BNB Smart Chain and anvil among them. */
export const CREATE2_FACTORY: Address = "0x4e59b44847b379578588920ca78fbf26c0b4956c";

export const KERNEL_OPTION = {
  kernel: { value: "ADDRESS", env: "PANDA_KERNEL", help: `the ERC-8183 kernel (default ${BSC_KERNEL})` },
} as const satisfies Record<string, Option>;

export const DESK_OPTIONS = {
  desk: { value: "ADDRESS", env: "PANDA_DESK", help: "the Desk (default: the one that deploy makes for the kernel)" },
  ...KERNEL_OPTION,
} as const satisfies Record<string, Option>;

/**
 * The Desk is made by CREATE2, so its address proves its code, its kernel and its hop tokens, whoever deployed it.
 * A comparison of runtime code would not: a constructor could plant an intent in storage, and reclaim others' inputs.
 */
export function deskDeployment(kernel: Address): { desk: Address; judge: Address; call: Call } {
  const creation: Hex = encodeDeployData({ abi, bytecode, args: [kernel, HOP_TOKENS] });
  const desk = getContractAddress({ opcode: "CREATE2", from: CREATE2_FACTORY, salt: zeroHash, bytecode: creation });
  return {
    desk: lowerAddress(desk),
    judge: lowerAddress(getContractAddress({ from: desk, nonce: 1n })),
    call: { to: CREATE2_FACTORY, data: concat([zeroHash, creation]) },
  };
}

export async function openKernel(args: Arguments, node: ChainNode): Promise<Kernel> {
  const kernel = new Kernel(node, addressOption(args, "kernel") ?? BSC_KERNEL);
  if ((await kernel.jobCount()) === null) throw new ConfigError(`there is no ERC-8183 kernel at ${kernel.address}`);
  return kernel;
}

/** The Desk that DESK_OPTIONS name, which must be this version's. For whatever trusts the Desk with tokens or gas. */
export async function openProvenDesk(args: Arguments, node: ChainNode): Promise<Desk> {
  const desk = await openAnyDesk(args, node);
  const expected = deskDeployment(desk.kernel.address).desk;
  if (desk.address === expected) return desk;
  throw new ConfigError(`--desk ${desk.address} is not the Desk of this version of Panda, which is ${expected}`);
}

/** Any version's Desk, so that a client can always take an input back. */
export async function openAnyDesk(args: Arguments, node: ChainNode): Promise<Desk> {
  const named = addressOption(args, "desk");
  const kernel = await openKernel(args, node);
  const address = named ?? deskDeployment(kernel.address).desk;
  const [itsKernel, judge, firstJobId] = await Promise.all([
    tryRead(node, view(address, abi, "kernel")),
    tryRead(node, view(address, abi, "judge")),
    tryRead(node, view(address, abi, "firstJobId")),
  ]);
  if (itsKernel === null || judge === null || firstJobId === null) {
    const advice = named === undefined ? '; "panda-signer deploy --broadcast" makes it' : "; check --desk";
    throw new ConfigError(`there is no Desk at ${address}${advice}`);
  }
  if (lowerAddress(itsKernel) !== kernel.address) {
    throw new ConfigError(`the Desk at ${address} serves the kernel ${lowerAddress(itsKernel)}, not ${kernel.address}`);
  }
  return { address, judge: lowerAddress(judge), kernel, firstJobId: Number(firstJobId) };
}

/** Null unless the Desk holds the job's input. */
export async function readIntent(node: ChainNode, desk: Desk, jobId: number, block: Block): Promise<Intent | null> {
  const stored = await read(node, view(desk.address, abi, "intents", [jobId]), block);
  const [client, , tokenIn, tokenOut, amountIn, minOut] = stored;
  if (client === ZERO_ADDRESS) return null;
  return { tokenIn: lowerAddress(tokenIn), tokenOut: lowerAddress(tokenOut), amountIn, minOut };
}
