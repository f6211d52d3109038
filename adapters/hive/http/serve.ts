import process from "node:process";
import { ConfigError } from "../../../core/base/errors.ts";
import { causeOf } from "../../cli/host-errors.ts";
import type { Host, Listener, RequestHandler } from "../../runtime/host.ts";

const DRAIN_MS = 15_000;

/** Listens, and gives the server's URL. Its `close` waits for the requests under way, but not for ever. */
export async function listenAt(
  listen: Host["listen"],
  handler: RequestHandler,
  { hostname, port }: { hostname: string; port: number },
): Promise<Pick<Listener, "close"> & { url: string }> {
  const listener = await listen(handler, { hostname, port }).catch((cause) => {
    throw new ConfigError(`cannot listen on ${hostname}, port ${port}: ${causeOf(cause)}`, { cause });
  });
  return {
    url: `http://${hostname.includes(":") ? `[${hostname}]` : hostname}:${listener.port}`,
    close: () =>
      new Promise((resolve, reject) => {
        const timer = setTimeout(resolve, DRAIN_MS);
        listener
          .close()
          .then(resolve, reject)
          .finally(() => clearTimeout(timer));
      }),
  };
}

/** Resolves on SIGTERM or Ctrl-C. A second one ends the process at once. */
export function stopSignal(): Promise<void> {
  return new Promise((resolve) => {
    const stop = () => {
      process.off("SIGTERM", stop).off("SIGINT", stop);
      resolve();
    };
    process.on("SIGTERM", stop).on("SIGINT", stop);
  });
}
