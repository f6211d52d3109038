import { decodeErrorResult, isHex } from "viem";
import { printable } from "../../../core/base/printable.ts";
import { abi as deskAbi } from "../../contracts/settlement/Desk.gen.ts";
import { abi as judgeAbi } from "../../contracts/settlement/Judge.gen.ts";
import { failureOf, refusalOf } from "../chain/node.ts";
import { KERNEL_ABI } from "./kernel.ts";

const ABI = [...deskAbi, ...judgeAbi, ...KERNEL_ABI];

/** Why a call reverted, by the name that the Desk, the Judge or the kernel gives it: `ShortDelivery(95, 99)`. */
export function revertReason(error: unknown): string {
  const data: unknown = refusalOf(error)?.data;
  try {
    const { errorName, args = [] } = decodeErrorResult({ abi: ABI, data: isHex(data) ? data : "0x" });
    // Any token can word its own revert.
    return printable(`${errorName}(${args.join(", ")})`, 200);
  } catch {
    return printable(failureOf(error), 200);
  }
}
