import { connect } from "node:net";

const CONNECTIONS = 32;

/** Posts `count` bodies to a loopback server over kept-alive connections, and gives the requests a second. */
export async function load(url, path, bodies, count) {
  const { host, hostname, port } = new URL(url);
  const requests = bodies.map((body) =>
    Buffer.from(`POST ${path} HTTP/1.1\r\nhost: ${host}\r\ncontent-length: ${body.length}\r\n\r\n${body}`),
  );
  let sent = 0;
  const connection = () =>
    new Promise((resolve, reject) => {
      let reply = "";
      const next = () => (sent < count ? socket.write(requests[sent++ % requests.length]) : socket.end(resolve));
      // Reading into one buffer keeps this client much cheaper than the server that it measures.
      const callback = (length, buffer) => {
        reply += buffer.latin1Slice(0, length);
        const headEnd = reply.indexOf("\r\n\r\n");
        if (headEnd < 0 || reply.length < headEnd + 4 + Number(/content-length: (\d+)/i.exec(reply)?.[1])) return;
        if (!reply.startsWith("HTTP/1.1 200")) reject(new Error(reply));
        reply = "";
        next();
      };
      const socket = connect(
        { host: hostname, port, noDelay: true, onread: { buffer: Buffer.alloc(4096), callback } },
        next,
      );
      socket.on("error", reject).setTimeout(10_000, () => socket.destroy(new Error("the server went silent")));
    });
  const start = performance.now();
  await Promise.all(Array.from({ length: CONNECTIONS }, connection));
  return (count / (performance.now() - start)) * 1000;
}
