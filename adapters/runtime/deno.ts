// Only `Deno.*` is used here: importing node:fs would take several times as long as the rest of a check.
import type { ByteSource, Host } from "./host.ts";

interface DenoStream {
  readSync(into: Uint8Array): number | null;
  writeSync(bytes: Uint8Array): number;
  isTerminal(): boolean;
}

/** The part of the `Deno` namespace that Panda uses. */
export interface DenoApi extends Record<"stdin" | "stdout" | "stderr", DenoStream> {
  args: string[];
  env: { get(name: string): string | undefined };
  permissions: { querySync(permission: { name: "env"; variable: string }): { state: string } };
  openSync(path: string): DenoStream & { statSync(): { isFile: boolean; size: number }; close(): void };
  serve(
    options: { hostname: string; port: number; onListen(): void },
    handler: (request: Request, info: { remoteAddr: { hostname: string } }) => Response | Promise<Response>,
  ): { addr: { port: number }; shutdown(): Promise<void> };
  exit(code: number): never;
}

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
    async listen(handler, address) {
      const server = deno.serve({ ...address, onListen() {} }, (request, info) =>
        handler(request, { remoteAddress: info.remoteAddr.hostname }),
      );
      return { port: server.addr.port, close: () => server.shutdown() };
    },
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
