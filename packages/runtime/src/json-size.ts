const MAX_DEPTH = 32;
/** A distinct field name costs the parser several times what a value does. */
const MAX_FIELD_NAMES = 1000;

/**
 * Says why a text would be too costly to parse as JSON, or gives undefined. A limit on length is not enough: millions
 * of tiny values take seconds, and a hundred times their size in memory.
 */
export function jsonLimitExceeded(text: string, maxValues: number): string | undefined {
  const names = new Set<string>();
  let [values, depth, stringStart, stringEnd] = [0, 0, 0, 0];
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') {
      stringStart = at;
      for (at++; at < text.length && text[at] !== '"'; at++) if (text[at] === '\\') at++;
      stringEnd = at;
    } else if (character === ':') {
      if (names.add(text.slice(stringStart, stringEnd)).size > MAX_FIELD_NAMES)
        return `has over ${MAX_FIELD_NAMES} field names`;
      stringStart = stringEnd;
    } else if (character === ']' || character === '}') {
      depth--;
    } else if (character === ',' || character === '[' || character === '{') {
      if (character !== ',' && ++depth > MAX_DEPTH) return `is nested over ${MAX_DEPTH} deep`;
      if (++values > maxValues) return `holds over ${maxValues.toLocaleString('en')} values`;
    }
  }
  return undefined;
}
