import { defaultPolicy, type Policy, parsePolicy } from "../../core/policy/policy.ts";
import type { Host } from "../host/host.ts";
import type { Arguments } from "./arguments.ts";
import { readConfig } from "./input.ts";

/** The policy that `--policy` names, or the default one. */
export function policyOf(args: Arguments, host: Host): Policy {
  const path = args.get("policy");
  return path === undefined ? defaultPolicy() : readConfig(host, "--policy", path, parsePolicy);
}
