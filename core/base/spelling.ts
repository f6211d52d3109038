/** The known name that `name` is most likely a slip for: another letter case, other separators or a typo or two. */
export function closestName(name: string, known: readonly string[]): string | undefined {
  if (name.length > 64) return undefined;
  const folded = fold(name);
  let best: string | undefined;
  let bestDistance = folded.length < 5 ? 2 : 3;
  for (const candidate of known) {
    const distance = editDistance(folded, fold(candidate));
    if (distance < bestDistance) [best, bestDistance] = [candidate, distance];
  }
  return best;
}

/** `; did you mean "x"?`, or the whole list when no name is close. */
export function suggestion(name: string, known: readonly string[]): string {
  const closest = closestName(name, known);
  return closest === undefined ? `; expected one of ${known.join(", ")}` : `; did you mean "${closest}"?`;
}

function fold(name: string): string {
  return name.toLowerCase().replace(/[-_ ]/g, "");
}

function editDistance(a: string, b: string): number {
  let previous = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let row = 0; row < a.length; row++) {
    const current = [row + 1];
    for (let column = 0; column < b.length; column++) {
      const replace = (previous[column] as number) + (a[row] === b[column] ? 0 : 1);
      current.push(Math.min(replace, (previous[column + 1] as number) + 1, (current[column] as number) + 1));
    }
    previous = current;
  }
  return previous[b.length] as number;
}
