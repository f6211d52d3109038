import assert from "node:assert/strict";
import { createPrivateKey, createPublicKey, sign } from "node:crypto";
import { validateAndSign, verify } from "../../../adapters/library/receipt.ts";
import { readPublicKeys, readSigningKey } from "../../../adapters/receipt/keys.ts";
import { ConfigError } from "../../../core/base/errors.ts";
import { exampleText, NOW } from "../../support/cases.ts";
import { KEYS, OTHER_KEYS } from "../../support/keys.ts";
import { undefinedOn } from "../oracles.ts";

const PROPOSAL_TEXT = exampleText("proposal.json");
const signedReceipt = async () => (await validateAndSign(PROPOSAL_TEXT, { key: KEYS.key, now: NOW })).receipt;
const options = { pubkey: KEYS.pubkey, now: NOW };

export async function envelope() {
  const receipt = await signedReceipt();
  return {
    seeds: [JSON.stringify(receipt)],
    mutate: (mutator, text) => mutator.json(text),
    async check(text) {
      const { valid, checks } = await verify(text, { ...options, audit: true });
      if (!valid && checks.signature.status === "failed") return false;
      const { payloadType, payload, signatures } = JSON.parse(text.replace(/^\ufeff/, ""));
      assert.deepEqual([payloadType, payload], [receipt.payloadType, receipt.payload]);
      assert.ok(signatures.some(({ sig }) => sig === receipt.signatures[0].sig));
      return true;
    },
  };
}

function claims({ subject, predicate: { result, action_sha256 } }) {
  return [subject[0].digest.sha256, action_sha256, result.verdict, result.certificate, result.findings.length];
}

/** What a trusted signer with a bug might sign. It may be valid only if its verdict and hashes are the true ones. */
export async function statement() {
  const receipt = await signedReceipt();
  const original = Buffer.from(receipt.payload, "base64").toString();
  const key = createPrivateKey(KEYS.key);
  return {
    seeds: [original],
    mutate: (mutator, text) => mutator.json(text),
    async check(text) {
      const body = Buffer.from(text);
      const signed = Buffer.concat([Buffer.from(`DSSEv1 28 ${receipt.payloadType} ${body.length} `), body]);
      const signatures = [{ sig: sign(null, signed, key).toString("base64") }];
      const resigned = { ...receipt, payload: body.toString("base64"), signatures };
      if (!(await verify(resigned, { ...options, input: PROPOSAL_TEXT, audit: true })).valid) return false;
      assert.deepEqual(claims(JSON.parse(text)), claims(JSON.parse(original)));
      return true;
    },
  };
}

export const pem = () => ({
  seeds: [KEYS.key, KEYS.pubkey, KEYS.pubkey + OTHER_KEYS.pubkey, KEYS.key.replaceAll("\n", "\\n")],
  mutate: (mutator, text) => mutator.text(text),
  async check(text) {
    const signing = await readSigningKey(text).catch(undefinedOn(ConfigError));
    const keys = signing ? [signing.publicKey] : await readPublicKeys(text).catch(undefinedOn(ConfigError));
    if (keys === undefined) return false;
    const blocks = text
      .replace(/\\[rn]/g, "\n")
      .split("-----BEGIN ")
      .slice(1);
    const expected = blocks.map((block) => {
      const base64 = /^(PUBLIC|PRIVATE) KEY-----([^-]*)-----END \1 KEY-----/.exec(block)?.[2];
      assert.ok(base64 !== undefined, "a damaged key was passed over");
      const der = {
        key: Buffer.from(base64.replace(/\s/g, ""), "base64"),
        format: "der",
        type: signing ? "pkcs8" : "spki",
      };
      return createPublicKey(signing ? createPrivateKey(der) : der).export({ format: "pem", type: "spki" });
    });
    assert.deepEqual(
      keys.map((key) => key.pem),
      expected,
    );
    return true;
  },
});
