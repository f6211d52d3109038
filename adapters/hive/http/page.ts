import { Hono } from "hono";

const HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self'; base-uri 'none'; " +
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  "x-content-type-options": "nosniff",
  "referrer-policy": "no-referrer",
  "cache-control": "no-cache",
};

/** Serves a bundled page at `/`, with `/style.css` and `/script.js`, wherever it is mounted. */
export function pageRoutes({ html, css, script }: Record<"html" | "css" | "script", string>): Hono {
  const serve = (text: string, type: string) => () =>
    new Response(text, { headers: { ...HEADERS, "content-type": `text/${type}; charset=utf-8` } });
  return new Hono()
    .get("/", serve(html, "html"))
    .get("/style.css", serve(css, "css"))
    .get("/script.js", serve(script, "javascript"));
}
