import { InputError } from '@sojourn/runtime/errors';
import { type Findings, type Format, type ReadOptions, UnknownFormatError } from './findings.ts';
import { optionName } from './values/option-name.ts';

const OPENING_CHARACTERS = 512;
const REC_LINE = /^\d{4}-\d\d-\d\dT[\d:]+Z[ \t]+\S+[ \t]+\{/m;

/**
 * Recognises a format by the start of its text. File names will not do: Takeout translates them, and unrelated formats
 * share them.
 */
export async function* readContent(bytes: AsyncIterable<Uint8Array>, found: Findings): AsyncGenerator<void> {
  const text = decode(bytes, found.options);
  try {
    let opening = '';
    while (opening.length < OPENING_CHARACTERS) {
      const next = await text.next();
      if (next.done) break;
      opening += next.value;
    }
    if (opening === '') throw new UnknownFormatError('the file is empty.');
    const format = await formatOf(opening.trimStart());
    yield* format(rejoin(opening, text), found);
  } finally {
    await text.return();
  }
}

async function formatOf(opening: string): Promise<Format> {
  if (/^(\{|\[\s*([[\]{"]|$))/.test(opening)) return (await import('./json.ts')).readJson;
  if (opening.startsWith('<')) return (await import('./xml.ts')).readXml;
  if (REC_LINE.test(opening)) return (await import('./formats/owntracks.ts')).readRec;
  return (await import('./formats/csv.ts')).readCsv;
}

export async function* decode(bytes: AsyncIterable<Uint8Array>, options: ReadOptions): AsyncGenerator<string, void> {
  const { encoding = 'utf-8' } = options;
  try {
    const decoder = new TextDecoder(encoding, { fatal: true });
    for await (const chunk of bytes) yield decoder.decode(chunk, { stream: true });
    yield decoder.decode();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const field = 'encoding';
    if (code === 'ERR_ENCODING_NOT_SUPPORTED') throw new InputError(`"${encoding}" is not an encoding.`, { field });
    if (code !== 'ERR_ENCODING_INVALID_ENCODED_DATA') throw error;
    throw new InputError(
      `the file is not ${encoding.toUpperCase()} text. Save it as UTF-8, or name its encoding with ${optionName(options, field)}, such as windows-1252 or utf-16.`,
      { field },
    );
  }
}

/** Puts back the start of a stream, after it was taken to look at. */
export async function* rejoin<Chunk>(opening: Chunk, rest: AsyncIterable<Chunk>): AsyncGenerator<Chunk> {
  yield opening;
  yield* rest;
}
