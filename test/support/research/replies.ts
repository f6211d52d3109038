// Providers' replies, in the shapes that their services use.
import { POWER_NAMES } from "../../../core/policy/powers.ts";

const OTHER_FLAGS = [
  ...["is_honeypot", "cannot_sell_all", "cannot_buy", "honeypot_with_same_creator"],
  ...["is_whitelisted", "external_call", "trading_cooldown", "is_anti_whale"],
];

export const wallet = (index: number) => `0x${(0xa000 + index).toString(16).padStart(40, "0")}` as const;

/** `fraction` is of the total supply, as a decimal string. */
export function holderRow(address: string, fraction: string, more = {}) {
  return { address, tag: "", is_contract: 0, percent: fraction, is_locked: 0, ...more };
}

/** What to add to a row whose `amount` of whole tokens is locked for `days` from `from`. */
export function lockedFor(days: number, amount: string, from = Date.now()) {
  return { is_locked: 1, locked_detail: [{ amount, end_time: new Date(from + days * 86_400_000).toISOString() }] };
}

/** A GoPlus record that finds nothing wrong. */
export function cleanRecord(changes = {}) {
  return {
    ...Object.fromEntries([...POWER_NAMES, ...OTHER_FLAGS].map((flag) => [flag, "0"])),
    is_open_source: "1",
    is_in_dex: "1",
    buy_tax: "0",
    sell_tax: "0",
    total_supply: "1000000000",
    holders: Array.from({ length: 10 }, (_, index) => holderRow(wallet(index), "0.02")),
    ...changes,
  };
}

export function goplusReply(address: string, record?: object) {
  return { code: 1, message: "OK", result: record ? { [address.toLowerCase()]: record } : {} };
}

/** A honeypot.is reply for a completed sell. Taxes are percentages. */
export function honeypotReply(address: string, { buyTax = 0, sellTax = 0, ...changes } = {}) {
  return {
    token: { address },
    chain: { id: "56" },
    router: "0x10ED43C718714eb63d5aA57B78B54704E256024E",
    summary: { risk: "low", flags: [] },
    simulationSuccess: true,
    honeypotResult: { isHoneypot: false },
    simulationResult: { buyTax, sellTax },
    contractCode: { rootOpenSource: true, isProxy: false },
    ...changes,
  };
}

export function etherscanReply(verified: boolean, proxy = false) {
  const entry = { SourceCode: verified ? "contract Token {}" : "", Proxy: proxy ? "1" : "0" };
  return { status: "1", message: "OK", result: [entry] };
}
