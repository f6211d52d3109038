import { messageOf } from "../../core/base/errors.ts";
import { readSwitch } from "../../core/base/options.ts";
import type { Handler } from "../http/app.ts";
import { errorResponse, HttpError } from "../http/errors.ts";
import { createHandler } from "../library/server.ts";
import { settingsFrom } from "../research/settings.ts";

/** A variable that wrangler.toml gives as a table, number or boolean arrives parsed. */
type Variables = Readonly<Record<string, unknown>>;

let handler: Handler | undefined;

function configure(variables: Variables): Promise<Handler> {
  const text = (name: string) =>
    typeof variables[name] === "string" ? variables[name] : JSON.stringify(variables[name]);
  const isOn = (name: string) => readSwitch(name, text(name));
  return createHandler({
    policy: text("PANDA_POLICY"),
    key: text("PANDA_KEY"),
    pubkey: text("PANDA_PUBKEY"),
    token: text("PANDA_TOKEN"),
    public: isOn("PANDA_PUBLIC"),
    online: isOn("PANDA_ONLINE") ? settingsFrom(text) : undefined,
    log: (entry) => console.log(JSON.stringify(entry)),
  });
}

export default {
  async fetch(request: Request, variables: Variables): Promise<Response> {
    try {
      handler ??= await configure(variables);
    } catch (error) {
      // A Worker cannot refuse to start, so it refuses every request.
      return errorResponse(new HttpError(500, `the Worker is wrongly configured: ${messageOf(error)}`));
    }
    return handler(request);
  },
};
