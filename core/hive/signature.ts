import { secp256k1 } from "@noble/curves/secp256k1.js";
import { bytesToNumberBE } from "@noble/curves/utils.js";
import { keccak_256 } from "@noble/hashes/sha3.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { hashMessage } from "viem/utils";
import type { Address } from "../base/address.ts";

type PublicKey = typeof secp256k1.Point.BASE;
type Signature = ReturnType<InstanceType<typeof secp256k1.Signature>["addRecoveryBit"]>;

// A key's table takes about 150 KB, and as long to build as several recoveries.
const MOST_KEYS = 256;
const RECOVERIES_BEFORE_TABLE = 3;
const TABLE_WINDOW_BITS = 5;
// A copy, so that its wider table is ours alone. It is built on first use.
const GENERATOR = secp256k1.Point.fromAffine(secp256k1.Point.BASE.toAffine()).precompute(8);

/** Who signed `text` under EIP-191 (`personal_sign`), in lower case. Null if `signature` is no signature. */
export function recoverSigner(text: string, signature: string): Address | null {
  const key = recoverKey(hashMessage(text, "bytes"), readSignature(signature));
  return key === null ? null : addressOfKey(key);
}

/**
 * Answers as `recoverSigner(text, signature) === address` does. Once an address has signed a few times it answers
 * faster, by checking against a table of multiples of its public key.
 */
export class SignatureChecker {
  /** The least recently used first. */
  readonly #signers = new Map<Address, { key: PublicKey; uses: number }>();

  isSignedBy(address: Address, text: string, signatureHex: string): boolean {
    const [hash, signature] = [hashMessage(text, "bytes"), readSignature(signatureHex)];
    const known = this.#signers.get(address);
    let key: PublicKey | null;
    if (known !== undefined && known.uses >= RECOVERIES_BEFORE_TABLE) {
      key = known.key;
      if (signature === null || !wouldRecover(key, hash, signature)) return false;
    } else {
      key = recoverKey(hash, signature);
      if (key === null || addressOfKey(key) !== address) return false;
      key.precompute(TABLE_WINDOW_BITS, /* isLazy */ true);
    }
    this.#signers.delete(address);
    this.#signers.set(address, { key, uses: (known?.uses ?? 0) + 1 });
    if (this.#signers.size > MOST_KEYS) this.#signers.delete(this.#signers.keys().next().value as Address);
    return true;
  }
}

/** SEC 1 §4.1.4, but R must be the very point that recovery would start from. The library's `verify` keeps no table. */
function wouldRecover(key: PublicKey, hash: Uint8Array, { r, s, recovery }: Signature): boolean {
  const { Fn } = secp256k1.Point;
  const inverse = Fn.inv(s);
  const u1 = Fn.mul(Fn.create(bytesToNumberBE(hash)), inverse);
  const R = GENERATOR.multiplyUnsafe(u1).add(key.multiplyUnsafe(Fn.mul(r, inverse)));
  if (R.is0()) return false;
  const { x, y } = R.toAffine();
  return x === r && Number(y & 1n) === recovery;
}

function readSignature(hex: string): Signature | null {
  const v = Number.parseInt(hex.slice(130), 16);
  // Wallets write the parity as 27 or 28, or as 0 or 1.
  const parity = v >= 27 ? v - 27 : v;
  if (parity !== 0 && parity !== 1) return null;
  try {
    return secp256k1.Signature.fromHex(hex.slice(2, 130)).addRecoveryBit(parity);
  } catch {
    return null;
  }
}

function recoverKey(hash: Uint8Array, signature: Signature | null): PublicKey | null {
  try {
    return signature?.recoverPublicKey(hash) ?? null;
  } catch {
    return null;
  }
}

function addressOfKey(key: PublicKey): Address {
  return `0x${bytesToHex(keccak_256(key.toBytes(false).subarray(1)).subarray(12))}`;
}
