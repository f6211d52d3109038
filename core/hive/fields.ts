import * as z from "zod";
import { ADDRESS_PATTERN, type Address } from "../base/address.ts";

const matching = (pattern: RegExp, what: string) => z.string().regex(pattern, `expected ${what}`);

export const address = matching(ADDRESS_PATTERN, "0x and 40 hex digits") as unknown as z.ZodType<Address, string>;
export const txHash = matching(/^0x[0-9a-fA-F]{64}$/, "0x and 64 hex digits");
export const signature = matching(/^0x[0-9a-fA-F]{130}$/, "0x and 130 hex digits");
export const uuid = matching(/^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$/, "a UUID");
export const threadId = matching(/^thread_[0-9a-f]{32}$/, "thread_ and 32 hex digits");
export const messageId = matching(/^msg_[0-9a-f]{32}$/, "msg_ and 32 hex digits");
export const agentId = matching(/^\d{1,49}$/, "an address as a decimal string");

export const paging = {
  cursor: matching(/^\d{1,15}$/, "the nextCursor of an earlier page")
    .optional()
    .describe("The nextCursor of the previous page"),
  limit: z.int().min(1).max(200).optional().describe("Items in a page; 100 unless given"),
};

export type Paging = z.output<z.ZodObject<typeof paging>>;
