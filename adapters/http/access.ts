import { ConfigError } from "../../core/base/errors.ts";
import type { Access } from "./app.ts";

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
