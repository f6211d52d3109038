import {
  createMcpHandler,
  isLegacyRequest,
  type McpHttpHandler,
  type Server,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";

/** Streamable HTTP with no sessions, for clients of every protocol version. The body must have been parsed. */
export function streamableHttp(newServer: () => Server): McpHttpHandler["fetch"] {
  // The tools never change, so there is nothing to subscribe to, and such a stream would outlast its token.
  const current = createMcpHandler(newServer, { legacy: "reject", maxSubscriptions: 0 });
  return async (request, options) => {
    if (!(await isLegacyRequest(request, options?.parsedBody))) return current.fetch(request, options);
    // The SDK's own fallback answers each call with an event stream, which costs far more than plain JSON.
    const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
    await newServer().connect(transport);
    try {
      return await transport.handleRequest(request, options);
    } finally {
      await transport.close();
    }
  };
}
