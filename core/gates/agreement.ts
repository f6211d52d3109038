// A PASS must be about the trade that is made, so the sections of a proposal must all describe one trade.
import { type Address, isAddress } from "../base/address.ts";
import { type Decimal, decimalOf, formatDecimal, multiply } from "../base/decimal.ts";
import { printable } from "../base/printable.ts";
import { assetKey, knownToken } from "../base/tokens.ts";
import type { Policy } from "../policy/policy.ts";
import { exceeds, lessBps } from "./arithmetic.ts";
import { packetDecimal } from "./evidence.ts";
import { type Finding, findingsOf } from "./finding.ts";
import type { Facts, FactValues } from "./gate.ts";
import type { Swap } from "./proposal.ts";
import type { Outcomes } from "./table.ts";

export const AGREEMENT_CODES = { section_mismatch: "critical" } as const;
const finding = findingsOf(AGREEMENT_CODES);

/** A dollar token drifts a little from its peg. */
const DOLLAR_TOLERANCE: Decimal = { units: 102n, scale: 2 };

interface Agreement {
  readonly findings: Finding[];
  readonly unchecked: string[];
}

interface Statements {
  readonly outcomes: Outcomes;
  readonly swap: Swap | undefined;
  /** What was asked of research, if Panda did any. */
  readonly research: Facts | undefined;
}

export function checkAgreement({ outcomes, swap, research }: Statements, policy: Policy): Agreement {
  const sections = Object.entries(outcomes).map(([name, { facts = {} }]): [string, Facts] => [name, facts]);
  const token = sections.map(([, facts]) => facts.token?.[1]).find(Boolean) ?? undefined;
  if (research) sections.unshift(["research", research]);
  if (swap) sections.unshift(swapFacts(swap));
  const { findings, unchecked } = aboutPosition(outcomes, swap, token, policy);
  const isPriced = (side: Address) => swap !== undefined && knownToken(swap.chain_id, side)?.isDollar === true;
  if (swap && !research && !isPriced(swap.token_in) && !isPriced(swap.token_out))
    unchecked.push("action.swap.order_usd");
  return {
    findings: [...disagreements(sections), ...(swap ? aboutSwap(swap, token, outcomes) : []), ...findings],
    unchecked,
  };
}

function aboutPosition(
  { position, evidence }: Outcomes,
  swap: Swap | undefined,
  token: Address | undefined,
  policy: Policy,
): Agreement {
  const agreement: Agreement = { findings: [], unchecked: [] };
  if (position?.input === undefined || token === undefined) return agreement;
  const { trade, portfolio } = position.input;
  const chain = swap?.chain_id ?? evidence?.facts?.chain?.[1] ?? 0;
  // Paying with one well-known token for another is an entry, whichever the evidence is about, unless it buys dollars.
  const isEntry = swap && knownToken(chain, swap.token_in) && knownToken(chain, swap.token_out)?.isDollar === false;
  const traded = isEntry ? swap.token_out : token;

  if (assetKey(trade.asset) !== assetKey(traded)) {
    // A name of the caller's own can be let be only where no limit hangs on it.
    const isMereLabel =
      !isAddress(trade.asset.trim().toLowerCase()) &&
      knownToken(chain, traded) === undefined &&
      policy.position.allowed_assets === null &&
      !portfolio.positions.some(([asset]) => assetKey(asset) === traded);
    const message = "The position must be in the token that is traded; name it by its address.";
    if (isMereLabel) agreement.unchecked.push("position.trade.asset");
    else agreement.findings.push(mismatch("position.trade.asset", message, printable(trade.asset), traded));
  }
  if (swap === undefined) return agreement;

  // A buy that called itself a sell would be an exit, which no limit stops.
  const sides = traded === swap.token_in ? ["sell", "short"] : ["buy", "long"];
  if (!sides.includes(trade.side)) {
    agreement.findings.push(
      mismatch("position.trade.side", `The swap is a ${sides[0]} of this token.`, trade.side, sides.join(" or ")),
    );
  }
  if (trade.leverage !== undefined && exceeds(trade.leverage, decimalOf(1))) {
    agreement.findings.push(
      mismatch(
        "position.trade.leverage",
        "A swap is paid in full, with no leverage.",
        formatDecimal(trade.leverage),
        "1",
      ),
    );
  }
  return agreement;
}

function mismatch(field: string, message: string, observed: string, limit: string): Finding {
  return finding("section_mismatch", field, message, observed, limit);
}

function swapFacts(swap: Swap): [string, Facts] {
  return [
    "action.swap",
    {
      chain: ["chain_id", swap.chain_id],
      tokenIn: ["token_in", swap.token_in],
      tokenOut: ["token_out", swap.token_out],
      amountIn: ["amount_in", swap.amount_in],
      minOut: ["min_out", swap.min_out],
      orderUsd: ["order_usd", swap.order_usd],
    },
  ];
}

/** Each statement of a fact is held to the first. */
function disagreements(sections: readonly [string, Facts][]): Finding[] {
  const findings: Finding[] = [];
  const first = new Map<string, { section: string; field: string; text: string }>();
  for (const [section, facts] of sections) {
    for (const name in facts) {
      const [field, value] = facts[name as keyof FactValues] ?? [];
      if (field === undefined || value === null || value === undefined) continue;
      const text = typeof value === "object" ? formatDecimal(value) : String(value);
      const earlier = first.get(name);
      if (earlier === undefined) first.set(name, { section, field, text });
      else if (earlier.text !== text) {
        findings.push(
          mismatch(
            `${section}.${field}`,
            `It must agree with ${earlier.section}.${earlier.field}.`,
            text,
            earlier.text,
          ),
        );
      }
    }
  }
  return findings;
}

function aboutSwap(swap: Swap, token: Address | undefined, { evidence, units, slippage }: Outcomes): Finding[] {
  const findings: Finding[] = [];
  const [paid, bought] = [knownToken(swap.chain_id, swap.token_in), knownToken(swap.chain_id, swap.token_out)];
  // The evidence must be about the risky side. Between two well-known tokens, either will do.
  const subjects =
    bought === undefined ? [swap.token_out] : paid === undefined ? [swap.token_in] : [swap.token_out, swap.token_in];
  if (token !== undefined && !subjects.includes(token)) {
    findings.push(
      mismatch(
        "evidence.token_address",
        "The evidence is about another token than the swap.",
        token,
        subjects.join(" or "),
      ),
    );
  }

  const decimals = units?.input?.token_address === undefined ? units?.input?.decimals : undefined;
  if (paid !== undefined && decimals !== undefined && decimals !== paid.decimals) {
    findings.push(
      mismatch(
        "units.decimals",
        `The swap pays ${paid.symbol}, which has ${paid.decimals} decimals.`,
        String(decimals),
        String(paid.decimals),
      ),
    );
  }

  const quote = slippage?.input?.quoted_out;
  const dollars = paid?.isDollar
    ? { units: swap.amount_in, scale: paid.decimals }
    : bought?.isDollar
      ? { units: quote ?? 0n, scale: bought.decimals }
      : undefined;
  if (dollars !== undefined && exceeds(dollars, multiply(swap.order_usd, DOLLAR_TOLERANCE))) {
    const worth = formatDecimal(dollars);
    findings.push(
      mismatch(
        "action.swap.order_usd",
        `The swap moves $${worth} in a dollar token.`,
        formatDecimal(swap.order_usd),
        worth,
      ),
    );
  }

  const tolerance = evidence?.input && packetDecimal(evidence.input, "slippage_bps");
  // Rounded down, as a caller computes its minimum.
  const least = quote !== undefined && tolerance ? lessBps(quote, tolerance, "down") : 0n;
  if (swap.min_out < least) {
    findings.push(
      mismatch(
        "action.swap.min_out",
        "The swap allows more slippage than evidence.slippage_bps.",
        String(swap.min_out),
        String(least),
      ),
    );
  }
  return findings;
}
