// Ed25519 through WebCrypto, which Node, Deno, Bun, Workers and browsers all have.

import { fromBase64, toBase64 } from "../../core/base/base64.ts";
import { ConfigError } from "../../core/base/errors.ts";
import { sha256Hex } from "../../core/base/sha256.ts";
import { decodeText } from "../../core/base/text.ts";

const ED25519 = { name: "Ed25519" };
const PEM_BLOCK = /-----BEGIN ([A-Z ]{1,40})-----([^-]*)-----END \1-----/g;

export interface PublicKey {
  /** The hex SHA-256 of the key's SPKI form. */
  readonly keyid: string;
  readonly pem: string;
  readonly key: CryptoKey;
}

export interface SigningKey {
  readonly key: CryptoKey;
  readonly publicKey: PublicKey;
}

/**
 * A new Ed25519 key pair: `key` as PKCS#8 PEM, `pubkey` as SPKI PEM, and the `keyid` by which receipts name it.
 *
 * @example const { key, pubkey } = await keygen();
 */
export async function keygen(): Promise<{ key: string; pubkey: string; keyid: string }> {
  const pair = (await crypto.subtle.generateKey(ED25519, true, ["sign", "verify"])) as CryptoKeyPair;
  const { pem: pubkey, keyid } = await publicKeyOf(pair.publicKey);
  const key = toPem("PRIVATE KEY", new Uint8Array(await crypto.subtle.exportKey("pkcs8", pair.privateKey)));
  return { key, pubkey, keyid };
}

/** Throws a ConfigError that names the cause, and never quotes the key. */
export async function readSigningKey(pem: string | Uint8Array): Promise<SigningKey> {
  const [der, ...others] = blocksOf(pem, "PRIVATE KEY");
  if (others.length > 0) throw new ConfigError("it holds several private keys; keep one");
  const key = await importKey("pkcs8", der, "sign");
  // WebCrypto gives a private key's public half only as part of its JWK.
  const { kty, crv, x } = await crypto.subtle.exportKey("jwk", key);
  return {
    key,
    publicKey: await publicKeyOf(await crypto.subtle.importKey("jwk", { kty, crv, x }, ED25519, true, ["verify"])),
  };
}

/** Reads every public key in a PEM text. Throws a ConfigError that names the cause. */
export async function readPublicKeys(pem: string | Uint8Array): Promise<PublicKey[]> {
  return Promise.all(
    blocksOf(pem, "PUBLIC KEY").map(async (der) => publicKeyOf(await importKey("spki", der, "verify"))),
  );
}

async function publicKeyOf(key: CryptoKey): Promise<PublicKey> {
  const spki = new Uint8Array(await crypto.subtle.exportKey("spki", key));
  return { keyid: sha256Hex(spki), pem: toPem("PUBLIC KEY", spki), key };
}

async function importKey(format: "pkcs8" | "spki", der: Uint8Array<ArrayBuffer>, usage: KeyUsage): Promise<CryptoKey> {
  try {
    return await crypto.subtle.importKey(format, der, ED25519, true, [usage]);
  } catch {
    throw new ConfigError('it is not an Ed25519 key; "panda keygen" makes one');
  }
}

type Der = Uint8Array<ArrayBuffer>;

function blocksOf(pem: string | Uint8Array, label: "PRIVATE KEY" | "PUBLIC KEY"): [Der, ...Der[]] {
  // A key that was pasted into a variable often has its line breaks as a backslash and an n.
  const text = decodeText(pem).replaceAll(/\\[rn]/g, "\n");
  const blocks = [...text.matchAll(PEM_BLOCK)];
  if (text.split("-----BEGIN").length - 1 > blocks.length) throw new ConfigError("a key in it is cut short or damaged");
  const wrong = blocks.find((block) => block[1] !== label)?.[1];
  if (wrong === "PUBLIC KEY") throw new ConfigError("it is a public key; signing needs the private one");
  if (wrong === "PRIVATE KEY") throw new ConfigError("it holds a private key; give the public one, FILE.pub");
  if (wrong !== undefined || blocks.length === 0) {
    throw new ConfigError(
      `it is not a PEM file that starts with -----BEGIN ${label}-----${wrong ? `, but one of type ${wrong}` : ""}`,
    );
  }
  const ders = blocks.map((block) => fromBase64((block[2] as string).replace(/\s/g, "")));
  if (ders.includes(undefined)) throw new ConfigError("its base64 is damaged");
  return ders as [Der, ...Der[]];
}

function toPem(label: string, der: Uint8Array): string {
  return `-----BEGIN ${label}-----\n${toBase64(der).replace(/.{1,64}/g, "$&\n")}-----END ${label}-----\n`;
}
