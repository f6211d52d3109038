import { withRoom } from "../../core/base/bytes.ts";
import { HttpError } from "./errors.ts";

interface BodyLimits {
  readonly maxBytes: number;
  /** For the whole body, so that a slow sender cannot hold a connection. */
  readonly timeoutMs: number;
}

export const BODY_TIMEOUT_MS = 10_000;

// The rest of a refused body is never read, so its connection cannot serve another request.
const CLOSE = { connection: "close" };

/**
 * A request's body as raw bytes, whatever its content type. Throws an HttpError: 413 as soon as it is known to be
 * too large, 408 when it is too slow, 400 when it breaks off.
 */
export function readBody(request: Request, { maxBytes, timeoutMs }: BodyLimits): Promise<Uint8Array<ArrayBuffer>> {
  const declared = request.headers.get("content-length");
  if (Number(declared) > maxBytes) return Promise.reject(tooLarge(maxBytes));
  return new Promise((resolve, reject) => {
    const timer = setTimeout(
      () => reject(new HttpError(408, `the body took over ${timeoutMs / 1000} s to arrive`, CLOSE)),
      timeoutMs,
    );
    // A server holds a sender to its declared length, and reading at once costs far less than a stream.
    const isBounded = declared !== null && !request.headers.has("transfer-encoding");
    (isBounded ? request.arrayBuffer() : readChunks(request, maxBytes)).then(
      (body) => {
        clearTimeout(timer);
        if (body.byteLength > maxBytes) reject(tooLarge(maxBytes));
        else resolve(new Uint8Array(body));
      },
      (error) => {
        clearTimeout(timer);
        reject(error instanceof HttpError ? error : new HttpError(400, "the body broke off", CLOSE));
      },
    );
  });
}

async function readChunks(request: Request, maxBytes: number): Promise<ArrayBuffer> {
  let body = new Uint8Array(0);
  let length = 0;
  const reader = request.body?.getReader();
  for (let next = await reader?.read(); next?.value !== undefined; next = await reader?.read()) {
    const end = length + next.value.length;
    if (end > maxBytes) throw tooLarge(maxBytes);
    body = withRoom(body, end, maxBytes);
    body.set(next.value, length);
    length = end;
  }
  return body.buffer.slice(0, length);
}

function tooLarge(maxBytes: number): HttpError {
  const size = maxBytes % 2 ** 20 === 0 ? `${maxBytes / 2 ** 20} MiB (${maxBytes} bytes)` : `${maxBytes} bytes`;
  return new HttpError(413, `the input is over the limit of ${size}`, CLOSE);
}
