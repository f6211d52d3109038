import { connect } from "node:net";

/**
 * Opens a connection to a server of the test's own, for requests that `fetch` will not send.
 * `status` gives the status of the first reply, or 0 if the connection closes with none.
 */
export function openRequest(url, requestLine, headers = {}) {
  const { host, hostname, port } = new URL(url);
  const socket = connect(port, hostname).on("error", () => {});
  const lines = Object.entries({ host, ...headers }).map(([name, value]) => `${name}: ${value}\r\n`);
  socket.write(`${requestLine} HTTP/1.1\r\n${lines.join("")}\r\n`);
  const status = new Promise((resolve) => {
    socket.once("data", (data) => resolve(Number(String(data).split(" ")[1]))).once("close", () => resolve(0));
  });
  return { socket, status: status.finally(() => socket.destroy()) };
}

export const chunk = (text) => `${Buffer.byteLength(text).toString(16)}\r\n${text}\r\n`;
