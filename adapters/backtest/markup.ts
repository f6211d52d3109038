import { printable } from "../../core/base/printable.ts";

/** Text that is already HTML. Anything else that goes into a page is escaped. */
export interface Markup {
  readonly html: string;
}

type Content = string | number | Markup | readonly Content[];

export function html(parts: TemplateStringsArray, ...contents: Content[]): Markup {
  return { html: parts.reduce((page, part, index) => page + written(contents[index - 1] ?? "") + part) };
}

function written(content: Content): string {
  if (typeof content === "object") return "html" in content ? content.html : content.map(written).join("");
  return printable(String(content)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
