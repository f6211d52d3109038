import { EXIT } from "../../cli/command.ts";
import { POLICY_OPTION } from "../../cli/options.ts";
import { say } from "../../cli/output.ts";
import { readHead } from "../chain/read.ts";
import { chainCommand } from "../command.ts";
import { policyFor } from "../policy.ts";
import { escrow } from "../posting/escrow.ts";
import { describeAmount, readRequest, toOrder } from "../posting/order.ts";
import { preflight } from "../posting/preflight.ts";
import { formatTime, report } from "../report.ts";
import { DESK_OPTIONS, openProvenDesk } from "../settlement/desk.ts";
import { Steps } from "../steps.ts";
import { openWallet } from "../wallet.ts";

// The kernel wants over five minutes and at most 365 days, counted from the block that creates the job.
const LIFETIME = { least: 360, usual: 1800, most: 365 * 86_400 };

export const command = chainCommand({
  options: {
    "token-in": { value: "TOKEN", required: true, help: "what to sell" },
    "token-out": { value: "TOKEN", required: true, help: "what to buy" },
    amount: { value: "AMOUNT", required: true, help: "how much to sell" },
    tip: { value: "AMOUNT", required: true, help: "what the agent that settles it earns" },
    "tip-token": { value: "TOKEN", help: "the tip's token (default: the kernel's payment token)" },
    "min-out": { value: "AMOUNT", help: "the least to accept" },
    "slippage-bps": { value: "N", help: "or, how far under the quote to accept (default: the policy's most, 100)" },
    "raw-amount": { value: "N", help: "the amount in base units, to be checked against --amount" },
    "expires-in": { value: "SECONDS", help: `how long the job stays open (default ${LIFETIME.usual})` },
    policy: POLICY_OPTION,
    ...DESK_OPTIONS,
  },
  notes: [
    "A TOKEN is an address, or one of WBNB, USDT, USDC, USD1, U, CAKE, BTCB and ETH. An AMOUNT is in whole tokens, such as 1250.5. Exits 1, having signed nothing, if the units or slippage gate blocks, or the policy's kill_switch, allowed_assets or max_single_trade_usd.",
    "Example:\n  panda-signer post --token-in USDT --token-out WBNB --amount 600 --tip 0.5 --broadcast",
  ],
  async run(args, host) {
    const request = readRequest(args);
    const lifetime = args.integer("expires-in", LIFETIME.least, LIFETIME.most) ?? LIFETIME.usual;
    const policy = policyFor(["units", "slippage"], args, host);
    const wallet = await openWallet(args, host);
    const desk = await openProvenDesk(args, wallet.node);
    const head = await readHead(wallet.node);
    const order = await toOrder(request, wallet.node, desk, head);
    const { quotedOut, minOut, verdict, findings, warnings } = await preflight(wallet, head, order, policy);

    const { tokenIn, tokenOut, amountIn, tipToken, tip } = order;
    const intent = { tokenIn: tokenIn.address, tokenOut: tokenOut.address, amountIn, minOut };
    const expiredAt = head.time + lifetime;
    const steps = new Steps(wallet, host);
    const isBlocked = verdict === "BLOCK";
    say(
      host,
      `${describeAmount(amountIn, tokenIn)} for at least ${describeAmount(minOut, tokenOut)}, with a tip of ${describeAmount(tip, tipToken)}. The quote is ${describeAmount(quotedOut, tokenOut)}.`,
    );
    for (const { code, message } of findings) say(host, `${isBlocked ? "Blocked" : "Flagged"}: ${message} (${code})`);
    for (const warning of isBlocked ? [] : warnings) say(host, `Agents may leave this job: ${warning}.`);

    const jobId = isBlocked ? null : await escrow({ wallet, desk, steps, order, intent, expiredAt });
    report(args, host, {
      job_id: jobId,
      verdict,
      findings,
      desk: desk.address,
      token_in: intent.tokenIn,
      token_out: intent.tokenOut,
      amount_in: String(amountIn),
      quoted_out: String(quotedOut),
      min_out: String(minOut),
      tip_token: tipToken.address,
      tip: String(tip),
      expires_at: formatTime(expiredAt),
      ...steps.summary,
    });
    return isBlocked ? EXIT.refused : EXIT.ok;
  },
});
