/**
 * Many texts as one parameter, with where each lies in it. That lets one statement write any number of rows without
 * quoting JSON inside JSON.
 */
export function joinTexts(texts: string[]): { joined: string; spans: [start: number, bytes: number][] } {
  let end = 1;
  const spans = texts.map((text): [number, number] => {
    const bytes = Buffer.byteLength(text);
    end += bytes;
    return [end - bytes, bytes];
  });
  return { joined: texts.join(''), spans };
}

/** The SQL for one of those texts. */
export function textAt(parameter: string, start: string, bytes: string): string {
  // An empty blob has no substring, not even an empty one.
  return `coalesce(CAST(substr(CAST(${parameter} AS BLOB), ${start}, ${bytes}) AS TEXT), '')`;
}
