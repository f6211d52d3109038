// Compiles the AssemblyScript source. With --check it writes nothing, and fails if the committed files differ.
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import asc from "assemblyscript/asc";

const folder = fileURLToPath(new URL(".", import.meta.url));

async function compile(): Promise<Buffer> {
  let binary: Buffer | undefined;
  const flags = "-O3 --runtime stub --noAssert --use abort= --initialMemory 1 --maximumMemory 1 --outFile rules.wasm";
  const { error, stderr } = await asc.main(["assembly/rules.ts", "--baseDir", folder, ...flags.split(" ")], {
    writeFile(_name, contents) {
      binary = Buffer.from(contents);
    },
  });
  if (error || binary === undefined) throw new Error(stderr.toString());
  return binary;
}

function asSource(binary: Buffer): Buffer {
  const rows = binary.join(",").replace(/(.{100,}?,)/g, "$1\n  ");
  const header = "// The bytes of rules.wasm, for runtimes that may not read a file. Written by wasm/build.ts.";
  return Buffer.from(`${header}\nexport const RULES_WASM = new Uint8Array([\n  ${rows},\n]);\n`);
}

const binary = await compile();
for (const [name, contents] of Object.entries({ "rules.wasm": binary, "rules.gen.ts": asSource(binary) })) {
  if (!process.argv.includes("--check")) writeFileSync(folder + name, contents);
  else if (!contents.equals(readFileSync(folder + name))) {
    console.error(`wasm/${name} does not match its source: run "npx tsx wasm/build.ts"`);
    process.exitCode = 1;
  }
}
console.log(`rules.wasm: ${binary.length} bytes`);
