import { ConfigError } from "../../core/base/errors.ts";
import { toInstant } from "../../core/base/instant.ts";
import { quoted } from "../../core/base/printable.ts";
import type { Enforcement } from "../../core/gates/result.ts";
import type { Policy } from "../../core/policy/policy.ts";
import { MODES, SEVERITIES } from "../../core/policy/sections.ts";
import type { Call } from "./operation.ts";

export interface Parameter {
  readonly help: string;
  /** From the strictest to the loosest. */
  readonly choices?: readonly string[];
}

/** What a caller may set beside the input: in a query as named here, and on the command line with dashes. */
export const PARAMETERS = {
  now: { help: "a fixed clock, such as 2026-10-16T17:00:00Z" },
  mode: {
    help: "block enforces findings, flag only warns, audit only records; the default is the policy's",
    choices: MODES,
  },
  block_severity_at_or_above: {
    help: "the least severity that blocks; the default is the policy's",
    choices: SEVERITIES,
  },
} satisfies Record<string, Parameter>;

export type ParameterName = keyof typeof PARAMETERS;

/** Throws a ConfigError on a bad value. Only the operator may loosen the policy's enforcement. */
export function readParameters(
  given: (name: ParameterName) => string | undefined,
  policy: Policy,
  who: "operator" | "caller",
): Pick<Call, "now" | "enforcement"> {
  const chosen = <Name extends keyof Enforcement>(name: Name): Enforcement[Name] => {
    const value = given(name);
    const own = (policy.enforcement as Enforcement)[name];
    if (value === undefined) return own;
    const choices: readonly string[] = PARAMETERS[name].choices;
    if (!choices.includes(value))
      throw new ConfigError(`${name} must be one of ${choices.join(", ")}, not ${quoted(value)}`);
    if (who === "caller" && choices.indexOf(value) > choices.indexOf(own)) {
      throw new ConfigError(`${name} may be made stricter than the operator's "${own}", but not looser`);
    }
    return value as Enforcement[Name];
  };
  const now = given("now");
  return {
    now: now === undefined ? undefined : toInstant(now),
    enforcement: { mode: chosen("mode"), block_severity_at_or_above: chosen("block_severity_at_or_above") },
  };
}
