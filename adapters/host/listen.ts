import process from "node:process";
import { ConfigError } from "../../core/base/errors.ts";
import { sleep } from "./clock.ts";
import { causeOf } from "./errors.ts";
import type { Host, Listener, RequestHandler } from "./host.ts";

const DRAIN_MS = 30_000;

/** Starts a server, or throws a ConfigError that says why the address will not do. */
export async function listenOn(
  host: Host,
  handler: RequestHandler,
  hostname: string,
  port: number,
): Promise<Listener & { url: string }> {
  const authority = hostname.includes(":") ? `[${hostname}]` : hostname;
  try {
    const listener = await host.listen(handler, { hostname, port });
    return { ...listener, url: `http://${authority}:${listener.port}` };
  } catch (error) {
    throw new ConfigError(`cannot listen on ${authority}:${port}: ${causeOf(error)}`, { cause: error });
  }
}

/** Resolves on the next SIGTERM or SIGINT. Call it before saying that the server is ready. */
export function stopSignal(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ["SIGTERM", "SIGINT"]) process.once(signal, () => resolve());
  });
}

/** Lets the requests under way finish, for at most 30 s or until another signal. */
export async function drain(listener: Listener): Promise<void> {
  await Promise.race([listener.close(), stopSignal(), sleep(DRAIN_MS)]);
}
