import { readFileSync } from "node:fs";
import { ConfigError } from "../../core/base/errors.ts";
import { causeOf } from "../cli/host-errors.ts";
import type { Host } from "../runtime/host.ts";

export function readTextFile(_host: Host, path: string, option: string, _maxBytes: number): string {
  try {
    return readFileSync(path, "utf8");
  } catch (cause) {
    throw new ConfigError(`cannot read ${option} ${path}: ${causeOf(cause)}`, { cause });
  }
}
