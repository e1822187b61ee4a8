/** `path` runs from the root to the current element, in lower case and without prefixes. */
export interface XmlReader {
  open(path: readonly string[], attributes: Record<string, string>, line: number): void;
  close(path: readonly string[], text: string): void;
}
