import { canonicalJson } from "../base/canonical.ts";
import { sha256Hex } from "../base/sha256.ts";
import type { Policy } from "./policy.ts";

const hashes = new WeakMap<Policy, string>();

/** The SHA-256 of a policy's complete values in RFC 8785 form. */
export function policySha256(policy: Policy): string {
  const hash = hashes.get(policy) ?? sha256Hex(canonicalJson(policy));
  hashes.set(policy, hash);
  return hash;
}
