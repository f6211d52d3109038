// Ready input for the `rug` and `slippage` gates.
import { decimalOf } from "../base/decimal.ts";
import type { Power } from "../policy/powers.ts";
import type { Quote } from "./evidence.ts";
import type { PowerStatus } from "./fields/permissions.ts";
import { minus, ONE, over, ratio, ratioOf, scaled } from "./ratio.ts";

export const RUG_POWERS = {
  can_mint: ["is_mintable"],
  can_pause: ["transfer_pausable"],
  can_blacklist: ["is_blacklisted"],
  can_change_tax: ["slippage_modifiable", "personal_slippage_modifiable"],
  can_edit_balances: ["owner_change_balance"],
  upgradeable: ["is_proxy"],
  hidden_owner: ["hidden_owner", "can_take_back_ownership"],
} as const satisfies Record<string, Power[]>;

type RugFlags = Record<keyof typeof RUG_POWERS, boolean | null>;

export type RugInput = RugFlags & { token_address: string; sell_passed: boolean | null; lp_locked_bps: number | null };

export interface SlippageInput {
  token_address: string;
  spot_out: string;
  quoted_out: string;
  min_out: string;
  liquidity_usd: number;
}

/** A power that ended with its owner, or that the policy waives, is false. */
export function rugFlags(powers: Readonly<Record<Power, PowerStatus>>): RugFlags {
  const flagOf = (names: readonly Power[]) => {
    const statuses = names.map((name) => powers[name]);
    return statuses.includes("dangerous") ? true : statuses.includes("unknown") ? null : false;
  };
  return Object.fromEntries(Object.entries(RUG_POWERS).map(([flag, names]) => [flag, flagOf(names)])) as RugFlags;
}

/** The minimum is rounded up, so that its slippage is never over the tolerance. */
export function slippageAmounts({ spotOut, quotedOut }: Quote, slippageBps: number) {
  const kept = minus(ONE, over(ratioOf(decimalOf(slippageBps)), ratio(10_000n)));
  return { spot_out: String(spotOut), quoted_out: String(quotedOut), min_out: String(scaled(quotedOut, kept, "up")) };
}
