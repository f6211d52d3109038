import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

/** Bundles each `page` folder under adapters into a module of strings, which every runtime can serve without a file. */
export async function buildPages(): Promise<void> {
  const folders = readdirSync("adapters").map((area) => `adapters/${area}/page`);
  for (const folder of folders.filter((path) => existsSync(`${path}/main.ts`))) {
    const [script, css] = await Promise.all([bundle(`${folder}/main.ts`), bundle(`${folder}/style.css`)]);
    const assets = Object.entries({ html: readFileSync(`${folder}/index.html`, "utf8"), css, script });
    const lines = assets.map(([name, text]) => `export const ${name}: string = ${JSON.stringify(text)};\n`);
    writeFileSync(`${folder}/assets.gen.ts`, lines.join(""));
  }
}

async function bundle(entry: string): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [entry],
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    write: false,
  });
  return outputFiles.map(({ text }) => text).join("");
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await buildPages();
