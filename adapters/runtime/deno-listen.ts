import { sleep } from "../host/clock.ts";
import type { Listener, RequestHandler } from "../host/host.ts";
import type { DenoApi } from "./deno-api.ts";

const DRAIN_POLL_MS = 20;

export function listen(deno: DenoApi, handler: RequestHandler, address: { hostname: string; port: number }): Listener {
  let underWay = 0;
  let isClosing = false;
  const server = deno.serve({ ...address, onListen() {} }, async (request, info) => {
    if (isClosing) return new Response(null, { status: 503, headers: { connection: "close" } });
    underWay++;
    try {
      return await handler(request, {
        get remoteAddress() {
          return info.remoteAddr.hostname;
        },
      });
    } finally {
      underWay--;
    }
  });
  return {
    port: server.addr.port,
    // Deno's own shutdown cuts off a body that is still arriving, so it comes only after the last answer.
    async close() {
      isClosing = true;
      while (underWay > 0) await sleep(DRAIN_POLL_MS);
      await server.shutdown();
    },
  };
}
