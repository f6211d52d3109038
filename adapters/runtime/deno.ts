// Only `Deno.*` is used here: importing node:fs would take several times as long as the rest of a check.

import type { ByteSource, Host } from "../host/host.ts";
import type { DenoApi } from "./deno-api.ts";

export function denoHost(deno: DenoApi): Host {
  // Asking first keeps Deno from prompting for a variable. It lets anyone read NO_COLOR.
  const mayRead = (variable: string) =>
    variable === "NO_COLOR" || deno.permissions.querySync({ name: "env", variable }).state === "granted";
  return {
    args: deno.args,
    env: (name) => (mayRead(name) ? deno.env.get(name) : undefined),
    stdin: () => ({ read: (into) => deno.stdin.readSync(into) ?? 0, close() {} }),
    open: (path) => open(deno, path),
    write(stream, bytes) {
      for (let done = 0; done < bytes.length; ) done += deno[stream].writeSync(bytes.subarray(done));
    },
    isTerminal: (stream) => deno[stream].isTerminal(),
    listen: async (handler, address) => (await import("./deno-listen.ts")).listen(deno, handler, address),
  };
}

function open(deno: DenoApi, path: string): ByteSource {
  try {
    const file = deno.openSync(path);
    const { isFile, size } = file.statSync();
    return { size: isFile ? size : undefined, read: (into) => file.readSync(into) ?? 0, close: () => file.close() };
  } catch (error) {
    if ((error as Error).name !== "NotCapable") throw error;
    throw new Error("Deno may not read it; run deno with -R, or send the file to stdin", { cause: error });
  }
}
