import { type Time, toInstant } from "../../core/base/instant.ts";
import { researchRequestOf, type ValidateResult, validateProposal } from "../../core/gates/validate.ts";
import { defaultPolicy, parsePolicy } from "../../core/policy/policy.ts";
import { formatBundle, parseBundle } from "../../core/research/bundle.ts";
import type { ResearchReport } from "../../core/research/report.ts";
import type { ResearchRequest } from "../../core/research/request.ts";
import type { SuppliedReplies } from "../../core/research/supplied.ts";
import type { Progress } from "../research/gather.ts";
import { researchProposal } from "../research/online.ts";
import { replayBundle, runResearch } from "../research/research.ts";
import { Sources } from "../research/sources.ts";
import { instantFor, type Options } from "./options.ts";

export type { Tool } from "../../core/research/names.ts";
export type { ResearchReport } from "../../core/research/report.ts";
export type { ResearchRequest } from "../../core/research/request.ts";
export type { Progress } from "../research/gather.ts";
export { type SourceSettings, Sources } from "../research/sources.ts";

export interface OnlineOptions extends Options {
  sources: Sources;
  onProgress?: (progress: Progress) => void;
}

export interface ResearchOptions extends Partial<OnlineOptions> {
  /** Replies that you already have, in place of asking those providers. They count as agent-supplied. */
  replies?: SuppliedReplies;
  /** When they were fetched. */
  replyTime?: Time;
  /** Receives the run's bundle as text, for `replay`. */
  onBundle?: (bundle: string) => void;
}

/**
 * Researches a token and checks the packet. Without `sources` it uses no network. A source that fails leaves fields
 * null; only misuse rejects.
 *
 * @example
 * const sources = new Sources();
 * const { result, fields } = await research({ token_address, order_usd: 50 }, { sources });
 */
export async function research(request: ResearchRequest, options: ResearchOptions): Promise<ResearchReport> {
  const { sources, replies, replyTime, onProgress, onBundle } = options;
  if (sources !== undefined || replies === undefined) requireSources(sources, "research() needs `replies`, or");
  const { report, bundle } = await runResearch(request, {
    ...settingsOf(options),
    sources,
    replies,
    replyTime: replyTime === undefined ? undefined : toInstant(replyTime, "replyTime"),
    onProgress,
  });
  onBundle?.(formatBundle(bundle));
  return report;
}

/**
 * Runs a saved bundle again with no network, at its own clock unless `now` is given. All of it is agent-supplied.
 *
 * @example const { packet } = await replay(await readFile("bundle.json"));
 */
export async function replay(bundle: string | Uint8Array, options: Options = {}): Promise<ResearchReport> {
  return (await replayBundle(parseBundle(bundle), settingsOf(options))).report;
}

/**
 * `validate`, for a proposal whose `research` section stands for `evidence`, `rug` and `slippage`.
 *
 * @example const { verdict } = await validateOnline({ research: { token_address, order_usd: 50 } }, { sources });
 */
export async function validateOnline(
  input: string | Uint8Array | object,
  options: OnlineOptions,
): Promise<ValidateResult> {
  const { sources, onProgress } = options;
  requireSources(sources, "validateOnline() needs");
  const { policy, now } = settingsOf(options);
  const request = researchRequestOf(input, policy);
  // The caller could change its input during the wait, and the verdict must be about what was researched.
  const proposal = request === undefined ? input : structuredClone(input);
  const researched = request && (await researchProposal(request, { sources, policy, now, onProgress }));
  const settings = { policy, enforcement: policy.enforcement, now: instantFor(options.now) };
  return validateProposal(proposal, settings, researched).result;
}

function settingsOf({ now, policy }: Options) {
  return {
    now: now === undefined ? undefined : toInstant(now),
    policy: policy === undefined ? defaultPolicy() : parsePolicy(policy),
  };
}

function requireSources(sources: unknown, lead: string): void {
  if (!(sources instanceof Sources)) throw new TypeError(`${lead} \`sources\`, as from new Sources()`);
}
