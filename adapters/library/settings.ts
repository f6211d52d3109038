import type { Settings } from "../../core/gates/result.ts";
import type { Mode } from "../../core/policy/sections.ts";
import { readParameters } from "../operations/parameters.ts";
import { instantFor, type Options, policyFor } from "./options.ts";

export interface GateOptions extends Options {
  /** In place of the policy's mode. */
  mode?: Mode;
}

export const GATE_OPTIONS = ["now", "policy", "mode"];

export function settingsFor(options: GateOptions = {}): Settings {
  const policy = policyFor(options.policy);
  const { enforcement } = readParameters((name) => (name === "mode" ? options.mode : undefined), policy, "operator");
  return { policy, enforcement, now: instantFor(options.now) };
}
