import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { read, refusal, zip } from '../../test/files.ts';

const point = (lat) => `<trkpt lat="${lat}" lon="9"><time>2024-06-15T12:00:00Z</time></trkpt>`;
const gpx = (...lats) => `<gpx><trk><trkseg>${lats.map(point).join('')}</trkseg></trk></gpx>`;
const bytes = (text) => Buffer.from(text, 'latin1');
const JPEG = Buffer.concat([bytes('\xff\xd8\xff\xe0'), Buffer.alloc(300_000, 'photo')]);
const latitudes = ({ fixes }) => fixes.map(({ lat }) => lat);

describe('an archive', () => {
  test('gives every file that can be read, whatever its name or packing', async () => {
    const inner = zip({ 'a.kmz': zip({ 'doc.kml': gpx(4) }), 'b.gz': gzipSync(gpx(5)) });
    const all = await read(zip({ 'in/': '', 'in/track': gpx(1), '../a.xml': gpx(2), 'c.gz': gzipSync(gpx(3)), inner }));
    expect(latitudes(all)).toEqual([1, 2, 3, 4, 5]);
    expect(all.skipped).toEqual([]);
    expect(latitudes(await read(gzipSync(inner)))).toEqual([4, 5]);
  });

  test('names each file that it passes over, and keeps what a broken one gave', async () => {
    const all = await read(
      zip({
        'a.jpg': JPEG,
        'cut.gpx': gpx(1, 2).slice(0, -50),
        'cut.gz': gzipSync(gpx(8)).subarray(0, 30),
        'latin.csv': bytes('name,lat,lon\nCafé,1,1'),
        'more.zip': zip({ 'notes.txt': 'Dear diary', 'b.gpx': gpx(3) }),
        'last.gpx': gpx(4),
      }),
    );
    expect(latitudes(all)).toEqual([1, 3, 4]);
    expect(all.skipped.map(({ reason }) => reason)).toEqual([
      'a.jpg seems to be a JPEG image',
      expect.stringMatching(/^the rest of cut.gpx: line 1: .* cut short$/),
      expect.stringMatching(/^the rest of cut.gz: it cannot be unpacked/),
      expect.stringMatching(/^the rest of latin.csv: .*UTF-8/),
      'more.zip/notes.txt is not a location file',
    ]);
  });

  test('counts the files that are too many to name', async () => {
    const photos = Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`${n}.jpg`, JPEG]));
    const { skipped } = await read(zip({ ...photos, 'cut.gpx': '<gpx>', 'a.gpx': gpx(1) }));
    expect(skipped.slice(25)).toMatchObject([{ count: 15, first: '25.jpg' }, { first: 'cut.gpx' }]);
  });

  test('asks for an option that one of its files needs', async () => {
    const file = zip({ 'a.gpx': gpx(1), 'b.csv': 'time,lat,lon\n2024-06-15 12:00,2,9' });
    expect(await refusal(file)).toMatch(/^file: b.csv, line 2: .*--time-zone/);
    expect(latitudes(await read(file, { timeZone: 'UTC' }))).toEqual([1, 2]);
  });

  test('is bounded in depth and in size, over all its levels', async () => {
    const deep = [1, 2, 3, 4, 5].reduce((inner) => zip({ inner }), gpx(1));
    expect(await refusal(deep)).toContain('nested deeper than the limit of 4');
    const padded = gzipSync(`<gpx>${`<a>${' '.repeat(999)}</a>`.repeat(20_000)}</gpx>`);
    expect(await refusal(zip({ a: padded, b: padded }))).toContain('250 times');
  });
});

test.each([
  ['a JPEG image', JPEG],
  ['a PDF document', '%PDF-1.7\n'],
  ['a SQLite database', 'SQLite format 3\0'],
  ['an older Excel', bytes('\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1')],
  ['a tar archive', gzipSync(`${'a.gpx'.padEnd(257, '\0')}ustar`)],
  ['a binary file', Buffer.from(Array.from({ length: 256 }, (_, n) => 200 - n))],
])('says that it seems to be %s, and what is read', async (kind, content) => {
  const message = await refusal(content);
  expect(message).toMatch(new RegExp(`seems to be ${kind}.*GPX`));
  expect(message).not.toContain('UTF-8');
});

test('takes UTF-16 for text', async () => {
  const file = Buffer.from('\ufeffname,lat,lon\nДом Марии,1,1', 'utf16le');
  expect(await refusal(file)).toContain('--encoding');
  expect((await read(file, { encoding: 'utf-16' })).places).toMatchObject([{ name: 'Дом Марии' }]);
});
