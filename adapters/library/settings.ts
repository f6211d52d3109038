import type { Settings } from "../../core/gates/result.ts";
import type { Mode, Severity } from "../../core/policy/sections.ts";
import { readParameters } from "../operations/parameters.ts";
import { instantFor, type Options, policyFor } from "./options.ts";

export interface GateOptions extends Options {
  /** In place of the policy's mode. */
  mode?: Mode;
  /** The least severity that blocks, in place of the policy's. */
  blockSeverityAtOrAbove?: Severity;
}

export const GATE_OPTIONS = ["now", "policy", "mode", "blockSeverityAtOrAbove"];

export function settingsFor(options: GateOptions = {}): Settings {
  const policy = policyFor(options.policy);
  const given = { now: undefined, mode: options.mode, block_severity_at_or_above: options.blockSeverityAtOrAbove };
  const { enforcement } = readParameters((name) => given[name], policy, "operator");
  return { policy, enforcement, now: instantFor(options.now) };
}
