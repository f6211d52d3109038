import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { createAdaptorServer } from "@hono/node-server";
import type { Host } from "../host/host.ts";

export const listen: Host["listen"] = async (handler, { hostname, port }) => {
  const server = createAdaptorServer({
    hostname,
    fetch: (request, { incoming }) => handler(request, { remoteAddress: incoming.socket.remoteAddress }),
    serverOptions: { headersTimeout: 10_000, connectionsCheckingInterval: 2_000 },
  }) as Server;
  await once(server.listen(port, hostname), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    async close() {
      // A kept-alive connection falls idle only when its request ends, and would hold the server open.
      const sweep = setInterval(() => server.closeIdleConnections(), 50);
      await once(server.close(), "close");
      clearInterval(sweep);
    },
  };
};
