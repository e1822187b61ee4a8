const MIB = 1024 * 1024;
const GIB = 1024 * MIB;

/** Each is well above real use: the largest exports that people report are 4 GB. */
export const LIMITS = {
  fileBytes: 16 * GIB,
  unpackedBytes: 16 * GIB,
  /** Location files compress about 30 to 1. Deflate's own ceiling is near 1,000 to 1. */
  packingRatio: 250,
  archiveEntries: 100_000,
  archiveNesting: 4,
  /** A zip inside another file is copied to disk. */
  innerZipBytes: 2 * GIB,
  nesting: 64,
  /** One CSV row, JSON record or XML value: whatever must be held whole. */
  valueCharacters: 32 * MIB,
  /** In one JSON record. Tiny values take many times their length in memory. */
  recordValues: 6_000_000,
  polygonCorners: 100_000,
  editedSegments: 100_000,
  /** For a FIT activity, or a KML track that lists all its times before its positions, which must be held. */
  trackPoints: 1_000_000,
  places: 100_000,
  checkins: 200_000,
};

export function sizeText(bytes: number): string {
  return bytes >= GIB ? `${bytes / GIB} GiB` : `${bytes / MIB} MiB`;
}

export const TOO_LONG = `a single value or record is longer than the limit of ${sizeText(LIMITS.valueCharacters)}.`;
export const TOO_MANY = `a single record holds more than the limit of ${LIMITS.recordValues.toLocaleString('en')} values.`;
export const TOO_DEEP = `it is nested deeper than the limit of ${LIMITS.nesting} levels.`;
