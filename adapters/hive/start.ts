import { SignatureChecker } from "../../core/hive/signature.ts";
import type { Host, RequestHandler } from "../runtime/host.ts";
import { lockDatabase } from "../storage/lock.ts";
import { type AdminKey, loadAdminKey } from "./admin-key.ts";
import { createHiveApp } from "./app.ts";
import type { Context } from "./context.ts";
import { isLoopback } from "./http/loopback.ts";
import { listenAt } from "./http/serve.ts";
import type { Settings } from "./settings.ts";
import { openStore } from "./store/store.ts";

interface Surroundings extends Pick<Context, "nowMs" | "report">, Pick<Host, "listen"> {
  /** Undefined to use the one kept beside the database. */
  readonly adminKey: string | undefined;
}

export interface RunningHive {
  readonly url: string;
  readonly audience: string;
  readonly adminKey: AdminKey;
  readonly killSwitch: boolean;
  stop(): Promise<void>;
}

export async function startHive(settings: Settings, surroundings: Surroundings): Promise<RunningHive> {
  const { listen, nowMs, report } = surroundings;
  const closers: (() => void | Promise<void>)[] = [];
  const stop = async () => {
    for (const close of closers.splice(0).reverse()) await close();
  };
  try {
    closers.push(lockDatabase(settings.db, "hive"));
    const store = openStore(settings.db);
    closers.push(store.close);
    const isPublic = !isLoopback(settings.hostname) || settings.resourceUrl !== undefined;
    const adminKey = loadAdminKey(surroundings.adminKey, settings.db, isPublic);

    // The app needs its own URL, and with port 0 that is known only once it listens.
    let handle: RequestHandler = () => new Response(null, { status: 503 });
    const { url, close } = await listenAt(listen, (request, connection) => handle(request, connection), settings);
    closers.push(close);
    const audience = settings.resourceUrl ?? `${url}/mcp`;
    const now = () => Math.floor(nowMs() / 1000);
    const signatures = new SignatureChecker();
    const app = createHiveApp({ store, settings, signatures, audience, now, nowMs, report }, adminKey.key);
    closers.push(app.endStreams);
    handle = app.fetch;
    return { url, audience, adminKey, killSwitch: store.totals().killSwitch, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
