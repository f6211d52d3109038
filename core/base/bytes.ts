/** The buffer itself if it holds `size` bytes, or else a copy with twice that room, up to `maxSize`. */
export function withRoom(
  buffer: Uint8Array<ArrayBuffer>,
  size: number,
  maxSize = Number.POSITIVE_INFINITY,
): Uint8Array<ArrayBuffer> {
  if (size <= buffer.length) return buffer;
  const larger = new Uint8Array(Math.min(size * 2, maxSize));
  larger.set(buffer);
  return larger;
}
