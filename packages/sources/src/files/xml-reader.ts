/** `path` runs from the root to the element in hand, in lower case and without prefixes. */
export interface XmlReader {
  open(path: readonly string[], attributes: Record<string, string>, line: number): void;
  close(path: readonly string[], text: string): void;
}
