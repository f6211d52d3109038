import { decodeUtf8 } from "./utf8.ts";
import { Utf16Reader, utf16Order } from "./utf16.ts";

/** A text file as people save it, in UTF-8 or marked UTF-16, without its byte-order mark. */
export function decodeText(file: string | Uint8Array): string {
  if (typeof file === "string") return file.replace(/^\ufeff/, "");
  const order = utf16Order(file);
  return decodeText(decodeUtf8(order === null ? file : new Utf16Reader(order).toUtf8(file)));
}
