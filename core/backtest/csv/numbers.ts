// Numbers as spreadsheets write them in any locale.

export const DECIMAL_MARKS = ["point", "comma"] as const;
export type DecimalMark = (typeof DECIMAL_MARKS)[number];

/** What a cell means, as a JSON number, under each decimal mark. Null where it is no number under that mark. */
export type Readings = Readonly<Record<DecimalMark, string | null>>;

/** Digits and punctuation as East Asian keyboards type them. */
const FULL_WIDTH = /[\uff0b-\uff19]/g;
const SPACES = "[ \\u00a0\\u2009\\u202f'\\u2019]";

/** Groups of three, or India's groups of two before the last three, all set off by the same character. */
function grammar(mark: string, otherMark: string): RegExp {
  const grouped = String.raw`[1-9]\d{0,2}(?<group>${otherMark}|${SPACES})(?:(?:\d{3}\k<group>)*|(?:\d\d\k<group>)+)\d{3}`;
  return new RegExp(String.raw`^([-+\u2212]?)(${grouped}(?![eE])|\d*)(?:${mark}(\d*))?([eE][-+]?\d+)?$`);
}

const GRAMMARS = { point: grammar("\\.", ","), comma: grammar(",", "\\.") };

/** @example readingsOf("1,250") // { point: "1250", comma: "1.250" } */
export function readingsOf(cell: string): Readings {
  const text = cell.replace(FULL_WIDTH, (character) => character.normalize("NFKC"));
  return { point: reading(text, GRAMMARS.point), comma: reading(text, GRAMMARS.comma) };
}

function reading(cell: string, form: RegExp): string | null {
  const match = form.exec(cell);
  if (match === null) return null;
  const [, sign, whole = "", group, fraction, exponent = ""] = match;
  if (whole === "" && !fraction) return null;
  const digits = (group === undefined ? whole : whole.replaceAll(group, "")).replace(/^0+/, "") || "0";
  return `${sign === "" || sign === "+" ? "" : "-"}${digits}${fraction ? `.${fraction}` : ""}${exponent}`;
}

/** The mark that a cell proves its file to use, by being a number under no other. */
export function markShown({ point, comma }: Readings): DecimalMark | undefined {
  if ((point === null) === (comma === null)) return undefined;
  return point === null ? "comma" : "point";
}
