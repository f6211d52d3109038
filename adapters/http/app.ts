import { Hono } from "hono";
import { ConfigError } from "../../core/base/errors.ts";
import { toInstant } from "../../core/base/instant.ts";
import { MAX_INPUT_BYTES } from "../../core/base/json/input.ts";
import { LineSplitter } from "../../core/base/json/lines.ts";
import { formatResult } from "../../core/check/format.ts";
import { DEFAULT_CHECK_POLICY as policy } from "../../core/check/limits.ts";
import { inputErrorResult } from "../../core/check/result.ts";
import { ResultWriter } from "../../core/check/writer.ts";
import { hostTime } from "../runtime/clock.ts";
import { BODY_TIMEOUT_MS, readBody } from "./body.ts";
import { HttpError } from "./errors.ts";

const MAX_BATCH_BYTES = 16 * MAX_INPUT_BYTES;
const JSON_TYPE = { "content-type": "application/json" };

export function createApp(): Hono {
  const app = new Hono();
  const writer = new ResultWriter(policy, 2);
  const timeOf = (now: string | undefined) => (now === undefined ? hostTime() : toInstant(now));

  app.post("/v1/check", async ({ req }) => {
    const body = await readBody(req.raw, { maxBytes: MAX_INPUT_BYTES, timeoutMs: BODY_TIMEOUT_MS });
    const outcome = writer.check(body, timeOf(req.query("now")));
    return new Response(writer.take().slice(), { status: outcome === "input error" ? 400 : 200, headers: JSON_TYPE });
  });
  app.post("/v1/batch", async ({ req }) => {
    const body = await readBody(req.raw, { maxBytes: MAX_BATCH_BYTES, timeoutMs: BODY_TIMEOUT_MS });
    const now = timeOf(req.query("now"));
    const results = new ResultWriter(policy, 0);
    const lines = new LineSplitter((line, lineNumber) => results.check(line, now, lineNumber));
    lines.push(body);
    lines.end();
    return new Response(results.take(), { headers: { "content-type": "application/x-ndjson" } });
  });
  app.onError((error) => {
    const status = error instanceof HttpError ? error.status : error instanceof ConfigError ? 400 : 500;
    return new Response(formatResult(inputErrorResult(error.message, policy.version)), { status, headers: JSON_TYPE });
  });
  return app;
}
