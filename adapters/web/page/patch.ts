import type { Child } from "../kit/dom.ts";

/**
 * Like `fill`, but keeps every node that it can, so that a ticking clock does not clear the reader's selection.
 * Kept nodes keep their old listeners: use it only for content that has none.
 */
export function patch(element: Element, ...children: Child[]): void {
  const fresh = children.flatMap((child) => (child ? [typeof child === "string" ? new Text(child) : child] : []));
  const old = [...element.childNodes];
  for (const extra of old.slice(fresh.length)) extra.remove();
  for (const [index, node] of fresh.entries()) {
    const before = old[index];
    if (before === undefined) element.append(node);
    else if (!before.isEqualNode(node)) patchNode(before, node);
  }
}

function patchNode(old: ChildNode, fresh: Node): void {
  const isAlike =
    old instanceof HTMLElement &&
    fresh instanceof HTMLElement &&
    old.tagName === fresh.tagName &&
    attributesOf(old) === attributesOf(fresh);
  if (isAlike) {
    if (old.style.cssText !== fresh.style.cssText) old.style.cssText = fresh.style.cssText;
    patch(old, ...fresh.childNodes);
  } else old.replaceWith(fresh);
}

function attributesOf({ attributes }: Element): string {
  return JSON.stringify([...attributes].flatMap(({ name, value }) => (name === "style" ? [] : [name, value])));
}
