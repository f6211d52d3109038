import { HttpError } from "../../http/errors.ts";

export function isLoopback(hostname: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/i.test(hostname);
}

/**
 * Keeps other sites' pages from using a server on loopback through the operator's browser, whether they call it
 * directly or point their own name at it. `publicUrl` is the name that a proxy in front of it has.
 */
export function checkHostAndOrigin({ headers }: Request, publicUrl?: string): void {
  const isOurs = (url: string) => {
    const hostname = URL.canParse(url) ? new URL(url).hostname : "";
    return isLoopback(hostname) || (publicUrl !== undefined && hostname === new URL(publicUrl).hostname);
  };
  if (!isOurs(`http://${headers.get("host") ?? ""}`)) throw new HttpError(403, "the Host header names another server");
  const origin = headers.get("origin");
  if (origin !== null && !isOurs(origin)) throw new HttpError(403, "requests from other sites' pages are refused");
}
