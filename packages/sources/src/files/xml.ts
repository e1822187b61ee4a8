import { InputError } from '@sojourn/runtime/errors';
import { SaxesParser } from 'saxes';
import { type Findings, UnknownFormatError } from './findings.ts';
import { GpxReader } from './formats/gpx.ts';
import { KmlReader } from './formats/kml.ts';
import { TcxReader } from './formats/tcx.ts';
import { LIMITS, TOO_DEEP, TOO_LONG } from './limits.ts';
import type { XmlReader } from './xml-reader.ts';

/** Namespaces are ignored: real files omit them, misspell them, and use prefixes that they never declare. */
export async function* readXml(text: AsyncIterable<string>, found: Findings): AsyncGenerator<void> {
  const parser = new SaxesParser();
  const path: string[] = [];
  let reader: XmlReader | undefined;
  let content = '';
  let sinceLastTag = 0;
  let blankLines = 0;
  const line = (): number => parser.line + blankLines;
  const refusal = (problem: string): InputError => new InputError(`line ${line()}: ${problem}`);

  parser.on('error', (error) => {
    throw refusal(`this is not well-formed XML (${error.message.replace(/^\d+:\d+: |\.$/g, '').slice(0, 100)}).`);
  });
  parser.on('doctype', (doctype) => {
    if (doctype.includes('<!ENTITY')) throw refusal('it declares XML entities, which Sojourn does not expand.');
  });
  parser.on('opentag', ({ name, attributes }) => {
    if (path.push(name.slice(name.indexOf(':') + 1).toLowerCase()) > LIMITS.nesting) throw refusal(TOO_DEEP);
    reader ??= readerFor(path[0], found);
    reader.open(path, attributes, line());
    content = '';
    sinceLastTag = 0;
  });
  for (const event of ['text', 'cdata'] as const) {
    parser.on(event, (more) => {
      content += more;
    });
  }
  parser.on('closetag', () => {
    reader?.close(path, content.trim());
    path.pop();
    content = '';
    sinceLastTag = 0;
  });

  let hasStarted = false;
  for await (const chunk of text) {
    // Space before the declaration is against the rules, but common.
    const kept: string = hasStarted ? chunk : chunk.trimStart();
    if (!hasStarted) blankLines += chunk.slice(0, chunk.length - kept.length).split('\n').length - 1;
    hasStarted ||= kept !== '';
    sinceLastTag += kept.length;
    parser.write(kept);
    if (sinceLastTag > LIMITS.valueCharacters) throw refusal(TOO_LONG);
    yield;
  }
  if (path.length > 0) throw refusal('the XML stops before its end. The file may be cut short.');
  parser.close();
}

function readerFor(root: string | undefined, found: Findings): XmlReader {
  if (root === 'gpx') return new GpxReader(found);
  if (root === 'trainingcenterdatabase') return new TcxReader(found);
  if (['kml', 'document', 'folder', 'placemark'].includes(root ?? '')) return new KmlReader(found);
  throw new UnknownFormatError('this XML is not GPX, KML or TCX.');
}
