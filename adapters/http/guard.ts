import { sha256Hex } from "../../core/base/sha256.ts";
import { HttpError } from "./errors.ts";

const LOOPBACK_HOST = /^(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?$/i;

/** Compares hashes, so that the time taken says nothing about the secret. */
export function isSameSecret(given: string, secret: string): boolean {
  return sha256Hex(given) === sha256Hex(secret);
}

/**
 * Throws a 403 for a request that another site made a browser send. On loopback the `Host` must be loopback too,
 * because that site's own name may have been pointed at this machine.
 */
export function refuseForeign(request: Request, onLoopback: boolean): void {
  const host = request.headers.get("host") ?? new URL(request.url).host;
  if (onLoopback && !LOOPBACK_HOST.test(host))
    throw new HttpError(403, "the Host header must name this machine, such as 127.0.0.1");
  const origin = request.headers.get("origin");
  if (origin !== null && origin.replace(/^https?:\/\//, "").toLowerCase() !== host.toLowerCase()) {
    throw new HttpError(403, "requests from another origin are refused");
  }
}

export function bearerTokenOf(request: Request): string | undefined {
  return /^Bearer +(.+)$/i.exec(request.headers.get("authorization") ?? "")?.[1];
}
