import { withRoom } from "../../core/base/bytes.ts";

/** A body's bytes, or null as soon as they pass `maxBytes`. The rest is then left unread, for the caller to drop. */
export async function readAtMost(
  stream: ReadableStream<Uint8Array> | null,
  maxBytes: number,
): Promise<Uint8Array<ArrayBuffer> | null> {
  let bytes = new Uint8Array(0);
  let length = 0;
  const reader = stream?.getReader();
  for (let next = await reader?.read(); next?.value !== undefined; next = await reader?.read()) {
    const end = length + next.value.length;
    if (end > maxBytes) return null;
    bytes = withRoom(bytes, end, maxBytes);
    bytes.set(next.value, length);
    length = end;
  }
  return bytes.subarray(0, length);
}
