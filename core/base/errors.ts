/** Wrong usage or configuration: an option, a policy, a key. Commands exit 2 on it. Bad evidence never throws. */
export class ConfigError extends Error {
  override readonly name = "ConfigError";
}

/** Work that was rightly asked for and could not be finished, such as a write to a full disk. Commands exit 3. */
export class UnfinishedError extends Error {
  override readonly name = "UnfinishedError";
}

/** Work that was turned away because too much was asked for. Trying again later can help. */
export class BusyError extends Error {
  override readonly name = "BusyError";
  readonly retryAfterSeconds: number;

  constructor(message: string, retryAfterSeconds: number) {
    super(`${message}; try again in ${retryAfterSeconds} s`);
    this.retryAfterSeconds = retryAfterSeconds;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The same fault as a ConfigError that starts with the option or file at fault. */
export function blame(source: string, cause: unknown): ConfigError {
  return new ConfigError(`${source}: ${messageOf(cause)}`, { cause });
}
