import Ajv from "ajv/dist/2020.js";

export const newAjv = () => new Ajv({ strict: false });

/** Fetches a server's OpenAPI document, and gives a `fetch` that throws on any reply which departs from it. */
export async function documentedFetch(url, headers = {}) {
  const document = await (await fetch(`${url}/openapi.json`, { headers })).json();
  const ajv = newAjv().addSchema(document, "api");
  return async (path, init = {}) => {
    const response = await fetch(url + path, {
      method: init.body === undefined ? "GET" : "POST",
      ...init,
      headers: { ...headers, ...init.headers },
    });
    const text = await response.text();
    const route = path.split("?")[0].replace(/^(\/v1\/gate\/).+/, "$1{name}");
    const [[method, { responses }]] = Object.entries(document.paths[route]);
    const status = response.status in responses ? response.status : "default";
    const type = response.headers.get("content-type");
    const pointer = ["paths", route, method, "responses", status, "content", type, "schema"].map((part) =>
      encodeURIComponent(String(part).replaceAll("/", "~1")),
    );
    const validate = ajv.getSchema(`api#/${pointer.join("/")}`);
    const values = (type.includes("ndjson") ? (text.match(/.+/g) ?? []) : [text]).map((each) => JSON.parse(each));
    for (const value of values) {
      if (!validate(value))
        throw new Error(`${path} ${status} departs from the document: ${ajv.errorsText(validate.errors)}`);
    }
    return { status: response.status, headers: response.headers, text, json: values[0] };
  };
}
