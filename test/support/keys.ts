import { createPrivateKey, createPublicKey } from "node:crypto";

function pairOf(seedHex) {
  const key = createPrivateKey({
    key: Buffer.from(`302e020100300506032b657004220420${seedHex}`, "hex"),
    format: "der",
    type: "pkcs8",
  });
  return {
    key: key.export({ format: "pem", type: "pkcs8" }),
    pubkey: createPublicKey(key).export({ format: "pem", type: "spki" }),
  };
}

// The published keys of RFC 8032 §7.1, tests 1 and 2. They guard nothing.
export const KEYS = pairOf("9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60");
export const OTHER_KEYS = pairOf("4ccd089b28ff96da9db6c346ec114e0f5b8a319f35aba624da8cf6ed4fb8a6fb");
