import { existsSync, readFileSync } from "node:fs";
import { bytesToHex, randomBytes } from "@noble/hashes/utils.js";
import { ConfigError, UnfinishedError } from "../../core/base/errors.ts";
import { decodeText } from "../../core/base/text.ts";
import { causeOf } from "../host/errors.ts";
import { createFile } from "../host/files.ts";

const LEAST_PUBLIC_LENGTH = 16;

export interface AdminKey {
  readonly key: string;
  /** Where it is kept, unless it was given. */
  readonly file?: string;
}

/** The key that was given, or else the one kept beside the database, which is made on the first start. */
export function loadAdminKey(given: string | undefined, db: string, isPublic: boolean): AdminKey {
  if (given) return { key: checked(given, "ADMIN_KEY", isPublic) };
  const file = `${db}.admin-key`;
  let text: string;
  try {
    if (!existsSync(file)) createFile(file, `${bytesToHex(randomBytes(32))}\n`, 0o600);
    text = decodeText(readFileSync(file));
  } catch (cause) {
    throw new UnfinishedError(`cannot keep the admin key in ${file}: ${causeOf(cause)}`, { cause });
  }
  return { key: checked(text, file, isPublic), file };
}

function checked(text: string, source: string, isPublic: boolean): string {
  const key = text.trim();
  if (!/^[ -~]+$/.test(key)) throw new ConfigError(`${source} must be one line of ASCII, and not empty`);
  if (isPublic && key.length < LEAST_PUBLIC_LENGTH) {
    throw new ConfigError(
      `${source} must have at least ${LEAST_PUBLIC_LENGTH} characters when others can reach the hive`,
    );
  }
  return key;
}
