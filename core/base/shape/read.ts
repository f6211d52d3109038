import { canonicalJson } from "../canonical.ts";
import { ConfigError, messageOf } from "../errors.ts";
import { parseJson } from "../json/tree.ts";
import { type Fault, faultMessage, type Shape } from "./shape.ts";

/** JSON as text, as a file's bytes, or as a value. */
export type JsonInput = string | Uint8Array | object;

export function isJsonText(input: unknown): input is string | Uint8Array {
  return typeof input === "string" || input instanceof Uint8Array;
}

/** Reads configuration or a request, in which any fault is the caller's misuse: a ConfigError that names the key. */
export function readOrThrow<T>(shape: Shape<T>, input: JsonInput, whole: string): T {
  const faults: Fault[] = [];
  let value: T;
  try {
    value = shape.read(parseJson(isJsonText(input) ? input : canonicalJson(input)), "", faults);
  } catch (error) {
    throw new ConfigError(messageOf(error), { cause: error });
  }
  if (faults.length === 0) return value;
  throw new ConfigError(
    faults
      .slice(0, 5)
      .map((fault) => faultMessage(fault, whole))
      .join(". "),
  );
}
