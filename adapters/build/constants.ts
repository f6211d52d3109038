const FAST_PATH = /^\/\/ (core\/base\/json|core\/check|wasm)\//;

/**
 * esbuild turns every top-level `const` into a `var`. Node 20's compiler then cannot treat the scanner's buffers as
 * fixed, and a check takes half as long again. This restores them, in the fast path's part of an unminified bundle.
 */
export function restoreConstants(bundle: string): string {
  const modules = bundle.split(/^(?=\/\/ \S+\.[cm]?[jt]s$)/m);
  const restore = (code: string) =>
    code.replace(/^var (\w+) = /gm, (declaration, name) => {
      const isReassigned = new RegExp(`^\\s.*\\b${name}( [-+|&?]*= |\\+\\+|--)`, "m").test(code);
      return isReassigned ? declaration : `const ${name} = `;
    });
  return modules.map((code) => (FAST_PATH.test(code) ? restore(code) : code)).join("");
}
