/** Wrong usage or configuration: an option, a policy, a key. Commands exit 2 on it. Bad evidence never throws. */
export class ConfigError extends Error {
  override readonly name = "ConfigError";
}

/** Work that was rightly asked for and could not be finished, such as a write to a full disk. Commands exit 3. */
export class UnfinishedError extends Error {
  override readonly name = "UnfinishedError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
