// Second opinions that share no code with the parsers.

const JSON_TOKEN = /"(?:[^"\\]|\\.)*"|[{}[\],:]|[^\s{}[\],:"]+/gs;

export const jsonTokens = (text) => [...text.matchAll(JSON_TOKEN)];

/** What `read` gives, or undefined if it throws. Given `documented`, any other error is a fault. */
export function attempt(read, documented = Error) {
  try {
    return read();
  } catch (error) {
    if (error instanceof documented) return undefined;
    throw error;
  }
}

export function undefinedOn(documented) {
  return (error) => {
    if (!(error instanceof documented)) throw error;
  };
}

export function textOf(bytes, fatal = true) {
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[Buffer.from(bytes.subarray(0, 2)).toString("hex")];
  return new TextDecoder(encoding, { fatal }).decode(bytes);
}

/** JSON.parse, with Python's three extra numbers. NaN is read as Infinity. */
export function lenientJson(text) {
  return JSON.parse(text.replace(JSON_TOKEN, (token) => token.replace(/^NaN$|(?<=^-?)Infinity$/, "1e999")));
}

/** The members of a sound JSON object, each value as written. */
export function writtenMembers(text) {
  const members = [];
  let [depth, key, start, previous] = [0];
  for (const { 0: token, index } of jsonTokens(text)) {
    if (depth === 1 && token === ":") [key, start] = [JSON.parse(previous), index + 1];
    if (depth === 1 && ",}".includes(token) && key !== undefined) members.push([key, text.slice(start, index).trim()]);
    depth += "{[".includes(token) - "}]".includes(token);
    previous = token;
  }
  return members;
}

/** Text that a terminal would act on, or that would break a line. */
export const ACTIVE_TEXT = /[\p{Cc}\u2028\u2029\u202a-\u202e]/u;
