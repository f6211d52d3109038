import { ConfigError } from "../../core/base/errors.ts";
import { HttpError } from "./errors.ts";
import { bearerTokenOf, isSameSecret } from "./guard.ts";

export interface Access {
  /** The bearer token that every route but the page and `/healthz` then needs. */
  readonly token: string | undefined;
  readonly onLoopback: boolean;
}

interface AccessChoice {
  readonly token?: string;
  readonly isPublic: boolean;
  readonly onLoopback: boolean;
}

/** Throws a ConfigError that ends in `advice` if strangers could reach what `needsChoice` and nobody chose that. */
export function chooseAccess(
  { token, isPublic, onLoopback }: AccessChoice,
  needsChoice: boolean,
  advice: string,
): Access {
  if (token !== undefined && !/^[!-~]+$/.test(token))
    throw new ConfigError("the bearer token must be printable ASCII with no spaces, and not empty");
  if (needsChoice && token === undefined && !isPublic && !onLoopback)
    throw new ConfigError(`anyone could use this service: ${advice}`);
  return { token, onLoopback };
}

export function requireToken(request: Request, token: string): void {
  const given = bearerTokenOf(request);
  if (given !== undefined && isSameSecret(given, token)) return;
  throw new HttpError(
    401,
    given === undefined ? "send the header Authorization: Bearer TOKEN" : "the bearer token is wrong",
    { "www-authenticate": "Bearer" },
  );
}
