/** Enough for every signature below, of which tar's lies furthest in. */
export const HEAD_BYTES = 512;

/** The first bytes of each kind of file, read as Latin-1. */
const SIGNATURES: [pattern: RegExp, kind: string][] = [
  [/^\xff\xd8\xff/, 'a JPEG image'],
  [/^\x89PNG/, 'a PNG image'],
  [/^GIF8[79]a/, 'a GIF image'],
  [/^(\0\0..ftyp|RIFF....(WEBP|AVI ))/s, 'a photo or video'],
  [/^%PDF-/, 'a PDF document'],
  [/^SQLite format 3\0/, 'a SQLite database'],
  [/^\xd0\xcf.\xe0\xa1\xb1/s, 'an older Excel or Office document'],
  [/^bplist0/, 'an Apple property list'],
  [/^PAR1/, 'a Parquet table'],
  [/^\0\0'\n/, 'a shapefile'],
  [/^.{257}ustar/s, 'a tar archive'],
  [/^7z\xbc\xaf/, 'a 7-Zip archive'],
  [/^Rar!\W/, 'a RAR archive'],
  [/^\xfd7zXZ/, 'an xz archive'],
  [/^BZh\d1AY/, 'a bzip2 archive'],
  [/^\(\xb5\/\xfd/, 'a Zstandard archive'],
];
const UTF16_BOM = /^(\xff\xfe|\xfe\xff)/;
/** Text may hold a stray control character. Compressed data has about forty in its first 512 bytes. */
const MIN_CONTROL_BYTES = 4;

/** What a file that is not text seems to be, such as "a PDF document". */
export function binaryKindOf(head: Buffer, encoding = ''): string | undefined {
  const text = head.toString('latin1', 0, HEAD_BYTES);
  const known = SIGNATURES.find(([pattern]) => pattern.test(text));
  if (known) return known[1];
  // In UTF-16, any byte can be half of a letter.
  if (UTF16_BOM.test(text) || /utf-?16|ucs-?2|unicode/i.test(encoding)) return undefined;
  const controls = head.subarray(0, HEAD_BYTES).filter((byte) => (byte > 0 && byte < 9) || (byte > 13 && byte < 26));
  return controls.length >= MIN_CONTROL_BYTES || text.includes('\0\0\0\0') ? 'a binary file' : undefined;
}
