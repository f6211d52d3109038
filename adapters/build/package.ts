// Builds dist/: the programs, the library with its declarations, the Worker, and notices for what is bundled.
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { type BuildOptions, build, type Plugin } from "esbuild";
import { restoreConstants } from "./constants.ts";
import { noticesFor } from "./notices.ts";
import { buildPages } from "./pages.ts";

const PROGRAMS = { node: "adapters/runtime/node.ts", "panda-signer": "adapters/signer/main.ts" };
const LIBRARY = { index: "adapters/library/checker.ts" };
const SHEBANG = "#!/usr/bin/env node";

const shared = {
  bundle: true,
  format: "esm",
  target: "es2023",
  metafile: true,
  logLevel: "warning",
  legalComments: "none",
} satisfies BuildOptions;

/** The launcher reaches the full program, and whatever only that can ask for, as another file. */
const fullProgramApart: Plugin = {
  name: "full-program-apart",
  setup: (bundler) =>
    bundler.onResolve({ filter: /\/(node|help|batch|policy-file)\.ts$/ }, () => ({
      path: "./node.js",
      external: true,
    })),
};

for (const name of existsSync("dist") ? readdirSync("dist") : []) {
  if (name !== "bin") rmSync(`dist/${name}`, { recursive: true });
}
await buildPages();

const programs = Object.fromEntries(Object.entries(PROGRAMS).filter(([, path]) => existsSync(path)));
const builds = await Promise.all([
  build({
    ...shared,
    entryPoints: ["adapters/runtime/node-launcher.ts"],
    outfile: "dist/panda.cjs",
    platform: "node",
    format: "cjs",
    minify: true,
    plugins: [fullProgramApart],
    banner: { js: SHEBANG },
  }),
  build({
    ...shared,
    entryPoints: programs,
    outdir: "dist",
    chunkNames: "chunks/[name]-[hash]",
    platform: "node",
    splitting: true,
    external: ["libsql"],
    // Bundled CommonJS packages ask for Node's own modules through `require`.
    banner: {
      js: `${SHEBANG}\nconst require = process.getBuiltinModule("node:module").createRequire(import.meta.url);`,
    },
  }),
  build({
    ...shared,
    entryPoints: LIBRARY,
    outdir: "dist/lib",
    platform: "neutral",
    mainFields: ["module", "main"],
    splitting: true,
  }),
  build({
    ...shared,
    entryPoints: { worker: "adapters/runtime/worker.ts" },
    outdir: "dist/worker",
    assetNames: "[name]",
    conditions: ["workerd", "worker"],
    loader: { ".wasm": "copy" },
    minify: true,
  }),
]);
for (const file of builds
  .flatMap(({ metafile }) => Object.keys(metafile.outputs))
  .filter((name) => name.endsWith(".js"))) {
  writeFileSync(file, restoreConstants(readFileSync(file, "utf8")));
}
for (const file of ["panda.cjs", ...Object.keys(programs).map((name) => `${name}.js`)])
  chmodSync(`dist/${file}`, 0o755);
writeFileSync("dist/NOTICES.txt", noticesFor(builds.flatMap(({ metafile }) => Object.keys(metafile.inputs))));

execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "--project", "adapters/library"], {
  stdio: "inherit",
});
