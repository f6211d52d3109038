import { program } from "../cli/program.ts";
import { runProgram } from "../cli/run.ts";
import { nodeHost } from "./node-host.ts";

interface BunServer {
  port: number;
  requestIP(request: Request): { address: string } | null;
  stop(): Promise<void>;
}

declare const Bun: {
  serve(options: {
    hostname: string;
    port: number;
    idleTimeout: number;
    development: boolean;
    fetch(request: Request, server: BunServer): Response | Promise<Response>;
  }): BunServer;
};

// Bun counts a request that is waiting for its answer as idle, so this must outlast the longest research.
const IDLE_SECONDS = 120;

const host = nodeHost(async (handler, address) => {
  const server = Bun.serve({
    ...address,
    idleTimeout: IDLE_SECONDS,
    development: false,
    fetch: (request, self) =>
      handler(request, {
        get remoteAddress() {
          return self.requestIP(request)?.address;
        },
      }),
  });
  return { port: server.port, close: () => server.stop() };
});

process.exit(await runProgram(program, host));
