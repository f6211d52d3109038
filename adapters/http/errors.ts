import { asciiJson } from "../../core/base/printable.ts";

/** A request that is refused before any decision is made. */
export class HttpError extends Error {
  override readonly name = "HttpError";
  readonly status: number;
  readonly headers: Readonly<Record<string, string>>;

  constructor(status: number, message: string, headers: Record<string, string> = {}) {
    super(message);
    this.status = status;
    this.headers = headers;
  }
}

export function jsonResponse(value: unknown, status = 200, headers: Readonly<Record<string, string>> = {}): Response {
  return new Response(`${asciiJson(value, 2)}\n`, {
    status,
    headers: { "content-type": "application/json", ...headers },
  });
}
