import { ConfigError } from "./errors.ts";
import { suggestion } from "./spelling.ts";

/** A misspelled option would be a policy or a check that silently never applied, so it throws a ConfigError. */
export function refuseUnknownOptions(options: object | undefined, known: readonly string[]): void {
  for (const name in options) {
    if (!known.includes(name)) throw new ConfigError(`there is no option ${name}${suggestion(name, known)}`);
  }
}
