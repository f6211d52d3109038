interface PageAssets {
  readonly html: string;
  readonly css: string;
  readonly script: string;
}

// Only the page's own files run or load, it talks only to its own server, and no string can become markup.
const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "style-src 'self'",
  "img-src data:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join("; ");

const CONTENT_TYPES = { html: "text/html", css: "text/css", script: "text/javascript" };

export function pageResponse(assets: PageAssets, part: keyof PageAssets): Response {
  return new Response(assets[part], {
    headers: {
      "content-type": `${CONTENT_TYPES[part]}; charset=utf-8`,
      "content-security-policy": CONTENT_SECURITY_POLICY,
      "x-content-type-options": "nosniff",
      "referrer-policy": "same-origin",
      "cache-control": "no-cache",
    },
  });
}
