const DEEPEST = 32;
/** A new name costs the parser several times what a value does. */
const MOST_NAMES = 1000;

/**
 * Why a text would be slow to parse as JSON, if it would. Its length does not tell: millions of tiny values take a
 * hundred times its size in memory, and seconds.
 */
export function jsonExcess(text: string, mostValues: number): string | undefined {
  const names = new Set<string>();
  let [values, depth, stringStart, stringEnd] = [0, 0, 0, 0];
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') {
      stringStart = at;
      for (at++; at < text.length && text[at] !== '"'; at++) if (text[at] === '\\') at++;
      stringEnd = at;
    } else if (character === ':') {
      if (names.add(text.slice(stringStart, stringEnd)).size > MOST_NAMES) return `has over ${MOST_NAMES} field names`;
      stringStart = stringEnd;
    } else if (character === ']' || character === '}') {
      depth--;
    } else if (character === ',' || character === '[' || character === '{') {
      if (character !== ',' && ++depth > DEEPEST) return `is nested over ${DEEPEST} deep`;
      if (++values > mostValues) return `holds over ${mostValues.toLocaleString('en')} values`;
    }
  }
  return undefined;
}
