/** What a command needs from its runtime. Reads and writes block, so a slow reader holds a batch back. */
export interface Host {
  readonly args: readonly string[];
  /** Undefined when the variable is unset or may not be read. */
  env(name: string): string | undefined;
  stdin(): ByteSource;
  /** Throws the runtime's own error, whose `code` or `name` gives the cause. */
  open(path: string): ByteSource;
  write(stream: "stdout" | "stderr", bytes: Uint8Array): void;
  isTerminal(stream: "stdin" | "stdout" | "stderr"): boolean;
  /** A view of the same bytes with a faster `indexOf`, where the runtime has one. */
  searchable?(bytes: Uint8Array): Uint8Array;
  /** Starts the runtime's own HTTP server. Port 0 takes a free one. */
  listen(handler: RequestHandler, address: { hostname: string; port: number }): Promise<Listener>;
}

export interface ByteSource {
  /** Known for regular files only. */
  readonly size?: number;
  /** Returns the number of bytes read, which is 0 at the end. */
  read(into: Uint8Array): number;
  close(): void;
}

/** With hono, pass `app.fetch`: the connection becomes `c.env`. */
export type RequestHandler = (request: Request, connection: Connection) => Response | Promise<Response>;

export interface Connection {
  readonly remoteAddress: string | undefined;
}

export interface Listener {
  readonly port: number;
  /** Stops accepting, and resolves when the requests under way have been answered. End open streams first. */
  close(): Promise<void>;
}
