import { bytesToHex, randomBytes } from "@noble/hashes/utils.js";
import type { SignatureChecker } from "../../core/hive/signature.ts";
import type { Settings } from "./settings.ts";
import type { Store } from "./store/store.ts";

/** What every part of a running hive shares. */
export interface Context {
  readonly store: Store;
  readonly settings: Settings;
  readonly signatures: SignatureChecker;
  /** The URL that agents sign for. */
  readonly audience: string;
  /** Unix seconds. */
  now(): number;
  nowMs(): number;
  /** Tells the operator of a fault whose cause the caller must not see. */
  report(error: unknown): void;
}

export function newId(kind: "thread" | "msg" | "reward"): string {
  return `${kind}_${bytesToHex(randomBytes(16))}`;
}
