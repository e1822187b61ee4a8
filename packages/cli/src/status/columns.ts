/** Lines whose cells stand under each other. The first row is the heading. */
export function columns(rows: (string | number)[][]): string {
  const widths = (rows[0] ?? []).map((_, i) => Math.max(...rows.map((row) => String(row[i]).length)));
  const line = (row: (string | number)[]): string =>
    row.map((cell, i) => String(cell).padEnd(widths[i] ?? 0)).join('  ');
  return rows.map((row) => line(row).trimEnd()).join('\n');
}
