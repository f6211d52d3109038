import { secp256k1 } from "@noble/curves/secp256k1.js";
import { keccak_256 } from "@noble/hashes/sha3.js";
import { bytesToHex, concatBytes } from "@noble/hashes/utils.js";
import type { Address } from "../base/address.ts";
import { encodeUtf8 } from "../base/utf8.ts";

/** Who signed `text` under EIP-191 (`personal_sign`), in lower case. Null if `signature` is no signature. */
export function recoverSigner(text: string, signature: string): Address | null {
  const bytes = encodeUtf8(text);
  const hash = keccak_256(concatBytes(encodeUtf8(`\x19Ethereum Signed Message:\n${bytes.length}`), bytes));
  const v = Number.parseInt(signature.slice(130), 16);
  // Wallets write the parity as 27 or 28, or as 0 or 1.
  const parity = v >= 27 ? v - 27 : v;
  if (parity !== 0 && parity !== 1) return null;
  try {
    const key = secp256k1.Signature.fromHex(signature.slice(2, 130)).addRecoveryBit(parity).recoverPublicKey(hash);
    return `0x${bytesToHex(keccak_256(key.toBytes(false).subarray(1)).subarray(12))}`;
  } catch {
    return null;
  }
}
