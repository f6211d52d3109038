import { JsonObject } from "../../core/base/json/tree.ts";
import { type Fault, faultMessage } from "../../core/base/shape/shape.ts";
import { decodeUtf8 } from "../../core/base/utf8.ts";
import { subjectOf } from "../../core/gates/subject.ts";
import type { Expectations, Verification } from "../../core/receipt/checks.ts";
import { envelopeShape, signedBytes } from "../../core/receipt/envelope.ts";
import { type Reproducer, reproduceResearch, reproduceValidation } from "../../core/receipt/reproduce.ts";
import type { ReceiptKind } from "../../core/receipt/statement.ts";
import { unauthentic, verifyStatement } from "../../core/receipt/verify.ts";
import type { PublicKey } from "./keys.ts";

interface VerifyRequest extends Omit<Expectations, "reproduce"> {
  /** The input that was decided, if it is to be decided again. */
  readonly input?: unknown;
}

/** Checks a receipt, given as text, bytes or a value, trusting only `keys`. A bad receipt never throws. */
export async function verifyReceipt(
  receipt: unknown,
  keys: readonly PublicKey[],
  request: VerifyRequest,
): Promise<Verification> {
  const subject = subjectOf(receipt);
  if (!("json" in subject)) return unauthentic(`The receipt cannot be read. ${subject.unreadable.message}`);
  if (subject.json instanceof JsonObject && subject.json.has("verdict")) {
    return unauthentic('This is a result, not a receipt. If it has a "receipt" key, give that value alone.');
  }
  const faults: Fault[] = [];
  const { payload, signatures } = envelopeShape.read(subject.json, "", faults);
  if (faults[0] !== undefined)
    return unauthentic(`It is not a DSSE envelope: ${faultMessage(faults[0], "the receipt")}.`);

  const signed = signedBytes(payload);
  for (const { key, keyid } of keys) {
    for (const { sig } of signatures) {
      if (sig.length !== 64 || !(await crypto.subtle.verify(key.algorithm.name, key, sig, signed))) continue;
      const reproduce = request.input === undefined ? undefined : await reproducerFor(request.kind, request.input);
      return verifyStatement(decodeUtf8(payload), keyid, { ...request, reproduce });
    }
  }
  return unauthentic(
    keys.length === 0
      ? "There is no trusted key to check it with."
      : "No trusted key signed it, or it has been changed since.",
  );
}

async function reproducerFor(kind: ReceiptKind, input: unknown): Promise<Reproducer> {
  if (kind === "backtest") {
    // Only a file's own text or bytes can be a backtest's subject, so parsed rows match none.
    const isFile = typeof input === "string" || (Symbol.iterator in Object(input) && !Array.isArray(input));
    if (!isFile) return () => ({ subjectSha256: "", isSame: false });
    const { reproduceBacktest } = await import("../../core/backtest/reproduce.ts");
    return reproduceBacktest(input as string | Uint8Array | Iterable<Uint8Array>);
  }
  return kind === "research" ? reproduceResearch(input) : reproduceValidation(input);
}
