import { ConfigError } from "./errors.ts";

const LOOPBACK = /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/i;

/** The error does not quote the text, since a URL often holds a key. */
export function parseHttpUrl(text: string, option: string): URL {
  // The parser alone would drop spaces and line breaks, and take "http:name".
  if (/^https?:\/\/\S+$/i.test(text) && URL.canParse(text)) return new URL(text);
  throw new ConfigError(`${option} must be an http:// or https:// URL`);
}

export function isLoopback(hostname: string): boolean {
  return LOOPBACK.test(hostname);
}
