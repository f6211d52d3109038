// Compiles Solidity for the contracts build and for tests. Nothing that is shipped imports this file.
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, posix } from "node:path";
import { fileURLToPath } from "node:url";
import type { Abi, Hex } from "viem";
import { sha256Hex } from "../../core/base/sha256.ts";

export interface Artifact {
  readonly abi: Abi;
  /** Creation code. `0x` for an interface or an abstract contract. */
  readonly bytecode: Hex;
  readonly runtimeBytecode: Hex;
}

interface CompileOptions {
  readonly compiler?: keyof typeof SETTINGS;
  /** Changes a source's text before it is compiled. */
  readonly edit?: (source: string, path: string) => string;
}

interface CompilerOutput {
  errors?: { severity: string; formattedMessage: string }[];
  contracts?: Record<
    string,
    Record<string, { abi: Abi; evm: Record<"bytecode" | "deployedBytecode", { object: string }> }>
  >;
}

export const PROJECT_ROOT = fileURLToPath(new URL("../..", import.meta.url));

const CACHE = join(PROJECT_ROOT, "node_modules", ".cache", "panda-solc");
const IMPORT = /^\s*import\s[^;]*?["']([^"']+)["'][^;]*;/gm;
const OPTIMIZER = { enabled: true, runs: 200 };
// Without metadata, bytecode depends on the code alone and not on comments or paths.
const SETTINGS = {
  solc: { optimizer: OPTIMIZER, evmVersion: "cancun", metadata: { appendCBOR: false } },
  "solc-0.5": { optimizer: OPTIMIZER, evmVersion: "istanbul" },
};
const require = createRequire(import.meta.url);

/**
 * The contracts that one file defines, by name. `path` starts at the project's root or at a package's name.
 * Results are cached by a hash of the compiler, its settings and every source that the file imports.
 *
 * @example compile("test/support/chain/Fixtures.sol").TestToken
 */
export function compile(path: string, { compiler = "solc", edit }: CompileOptions = {}): Record<string, Artifact> {
  const outputSelection = { [path]: { "*": ["abi", "evm.bytecode.object", "evm.deployedBytecode.object"] } };
  const settings = { ...SETTINGS[compiler], outputSelection };
  const input = JSON.stringify({ language: "Solidity", sources: readSources(path, edit), settings });
  const cached = join(CACHE, `${sha256Hex(require(`${compiler}/package.json`).version + input)}.json`);
  if (existsSync(cached)) return JSON.parse(readFileSync(cached, "utf8"));

  const artifacts = artifactsOf(JSON.parse(require(compiler).compile(input)), path);
  // Several processes share the cache, so none may see half a file.
  const partial = `${cached}.${randomUUID()}`;
  mkdirSync(CACHE, { recursive: true });
  writeFileSync(partial, JSON.stringify(artifacts));
  renameSync(partial, cached);
  return artifacts;
}

function readSources(entry: string, edit: CompileOptions["edit"]): Record<string, { content: string }> {
  const sources: Record<string, { content: string }> = {};
  const paths = new Set([entry]);
  for (const path of paths) {
    const file = [join(PROJECT_ROOT, path), join(PROJECT_ROOT, "node_modules", path)].find(existsSync);
    if (file === undefined) throw new Error(`cannot compile ${entry}: ${path} is in neither the project nor a package`);
    const text = readFileSync(file, "utf8");
    sources[path] = { content: edit?.(text, path) ?? text };
    for (const [, target = ""] of text.matchAll(IMPORT)) {
      paths.add(target.startsWith(".") ? posix.join(posix.dirname(path), target) : target);
    }
  }
  return sources;
}

function artifactsOf(output: CompilerOutput, path: string): Record<string, Artifact> {
  const errors = (output.errors ?? []).filter(({ severity }) => severity === "error");
  if (errors.length > 0) throw new Error(errors.map((error) => error.formattedMessage).join("\n"));
  return Object.fromEntries(
    Object.entries(output.contracts?.[path] ?? {}).map(([name, { abi, evm }]) => [
      name,
      { abi, bytecode: `0x${evm.bytecode.object}`, runtimeBytecode: `0x${evm.deployedBytecode.object}` },
    ]),
  );
}
