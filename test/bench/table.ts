/** Prints rows as a Markdown table; the first row is the header. */
export function printTable(rows) {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => String(row[column]).length)));
  const line = (cells) => `| ${cells.map((cell, column) => String(cell).padEnd(widths[column])).join(" | ")} |`;
  console.log(
    `${[line(rows[0]), line(widths.map((width) => "-".repeat(width))), ...rows.slice(1).map(line)].join("\n")}\n`,
  );
}

export function percentile(samples, fraction) {
  return [...samples].sort((a, b) => a - b)[Math.min(samples.length - 1, Math.floor(samples.length * fraction))];
}

export const median = (samples) => percentile(samples, 0.5);

/** A figure as it is printed, marked when it misses its goal. */
export const judged = (text, meetsGoal) => (meetsGoal ? text : `${text} (miss)`);
