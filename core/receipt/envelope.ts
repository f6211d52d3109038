// The Dead Simple Signing Envelope (DSSE), version 1.
import { list, object } from "../base/shape/containers.ts";
import { choice } from "../base/shape/scalars.ts";
import { optional, scalar } from "../base/shape/shape.ts";
import { encodeUtf8 } from "../base/utf8.ts";

export const PAYLOAD_TYPE = "application/vnd.in-toto+json";

export interface Receipt {
  payloadType: typeof PAYLOAD_TYPE;
  /** An in-toto Statement in RFC 8785 form, as base64. */
  payload: string;
  signatures: { keyid: string; sig: string }[];
}

/** The bytes that are signed. The lengths keep a type and a body from being passed off as another pair. */
export function signedBytes(body: Uint8Array): Uint8Array<ArrayBuffer> {
  const head = encodeUtf8(`DSSEv1 ${PAYLOAD_TYPE.length} ${PAYLOAD_TYPE} ${body.length} `);
  const bytes = new Uint8Array(head.length + body.length);
  bytes.set(head);
  bytes.set(body, head.length);
  return bytes;
}

export function toBase64(bytes: Uint8Array): string {
  let binary = "";
  // In slices, because a call takes only so many arguments.
  for (let at = 0; at < bytes.length; at += 8192)
    binary += Reflect.apply(String.fromCharCode, null, bytes.subarray(at, at + 8192));
  return btoa(binary);
}

/** Only the one standard, padded spelling of any bytes is read, so that no changed text verifies. */
export function fromBase64(text: string): Uint8Array<ArrayBuffer> | undefined {
  try {
    const binary = atob(text);
    if (btoa(binary) !== text) return undefined;
    const bytes = new Uint8Array(binary.length);
    for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
    return bytes;
  } catch {
    return undefined;
  }
}

const base64 = scalar("standard base64 with its padding", { type: "string" }, (value) =>
  typeof value === "string" ? fromBase64(value) : undefined,
);
const anyText = scalar("text", { type: "string" }, (value) => (typeof value === "string" ? value : undefined));

export const envelopeShape = object({
  payloadType: choice([PAYLOAD_TYPE]),
  payload: base64,
  // A key's id is only a hint, and is not signed: every trusted key is tried.
  signatures: list(object({ keyid: optional(anyText), sig: base64 }), 8),
});
