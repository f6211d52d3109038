import { ConfigError } from "../../core/base/errors.ts";
import type { ProposedResearch, Researched } from "../../core/gates/validate.ts";
import { notResearched, questionFor, researchedFrom } from "../../core/research/for-validate.ts";
import { type RunOptions, runQuestion } from "./research.ts";
import type { Sources } from "./sources.ts";

/** Fills the sections that a proposal's `research` stands for. Whatever the proposal or the sources say, it resolves. */
export async function researchProposal(
  request: ProposedResearch,
  options: Pick<RunOptions, "policy" | "now" | "onProgress"> & { readonly sources: Sources },
): Promise<Researched> {
  try {
    const { report, swapGap } = await runQuestion(questionFor(request), options);
    return researchedFrom(report, request, swapGap ? [`The swap could not be quoted: ${swapGap}.`] : []);
  } catch (error) {
    if (error instanceof ConfigError) return notResearched(`research.${error.message}.`);
    throw error;
  }
}
