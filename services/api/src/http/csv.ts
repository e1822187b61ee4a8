/** The library's own pattern misses a formula with a line break. */
const FORMULA = /^\s*[=+\-@\t\r]/;

/** CSV in which no text is taken for a formula. Its byte order mark tells Excel that it is UTF-8. */
export async function spreadsheetCsv(fields: string[], data: object[], delimiter = ','): Promise<string> {
  const { default: papa } = await import('papaparse');
  return `\uFEFF${papa.unparse({ fields, data }, { delimiter, escapeFormulae: FORMULA })}\r\n`;
}
