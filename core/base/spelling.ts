/** The known name that `name` is most likely a slip for: another letter case, other separators or a typo or two. */
export function closestName(name: string, known: readonly string[]): string | undefined {
  if (name.length > 64) return undefined;
  const folded = foldName(name);
  let best: string | undefined;
  let bestDistance = folded.length < 5 ? 2 : 3;
  for (const candidate of known) {
    const distance = editDistance(folded, foldName(candidate));
    if (distance < bestDistance) [best, bestDistance] = [candidate, distance];
  }
  return best;
}

/** `; did you mean "x"?`, or the whole list when no name is close. */
export function suggestion(name: string, known: readonly string[]): string {
  const closest = closestName(name, known);
  return closest === undefined ? `; expected one of ${known.join(", ")}` : `; did you mean "${closest}"?`;
}

/** The same for every letter case and word separator. */
export function foldName(name: string): string {
  return name.toLowerCase().replace(/[-_\s]/g, "");
}

/** Two letters that changed places count as one slip. */
function editDistance(a: string, b: string): number {
  const rows = [Array.from({ length: b.length + 1 }, (_, index) => index)];
  const cost = (row: number, column: number) => rows[row]?.[column] ?? Number.POSITIVE_INFINITY;
  for (let row = 0; row < a.length; row++) {
    const current = [row + 1];
    rows.push(current);
    for (let column = 0; column < b.length; column++) {
      const replace = cost(row, column) + (a[row] === b[column] ? 0 : 1);
      const isSwap = a[row] === b[column - 1] && a[row - 1] === b[column];
      const swap = isSwap ? cost(row - 1, column - 1) + 1 : replace;
      current.push(Math.min(replace, swap, cost(row, column + 1) + 1, cost(row + 1, column) + 1));
    }
  }
  return cost(a.length, b.length);
}
