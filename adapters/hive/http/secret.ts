import { equalBytes } from "@noble/curves/utils.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { encodeUtf8 } from "../../../core/base/utf8.ts";

/** Compares hashes, so that the time taken shows neither the secret's length nor how much of it was guessed. */
export function sameSecret(given: string, secret: string): boolean {
  return equalBytes(sha256(encodeUtf8(given)), sha256(encodeUtf8(secret)));
}
