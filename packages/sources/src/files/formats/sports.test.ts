import { describe, expect, test } from 'vitest';
import { read, refusal, zip } from '../../../test/files.ts';

const noon = Date.parse('2024-06-15T12:00:00Z');
const here = { lat: 45, lon: -22.5 };

test('TCX gives the points of activities, and not of courses', async () => {
  const position =
    '<Position><LatitudeDegrees>45</LatitudeDegrees><LongitudeDegrees>-22.5</LongitudeDegrees></Position>';
  const point = (inside) => `<Trackpoint><Time>2024-06-15T12:00:00Z</Time>${inside}</Trackpoint>`;
  const speed = '<Extensions><x:TPX><x:Speed>2.5</x:Speed></x:TPX></Extensions>';
  const { fixes, skipped } = await read(`<TrainingCenterDatabase>
    <Activities><Activity><Lap><Track>${point(position + speed)}${point('')}</Track></Lap></Activity></Activities>
    <Courses><Course><Track>${point(position)}</Track></Course></Courses></TrainingCenterDatabase>`);
  expect(fixes).toEqual([{ ...here, time: noon, speed: 2.5 }]);
  expect(skipped.map(({ reason }) => reason)).toEqual(['no coordinates', 'a point of a planned route']);
});

describe('FIT', () => {
  const seconds = noon / 1000 - 631_065_600;
  const number = (value, size) => [...Buffer.from(new Int32Array([value]).buffer).subarray(0, size)];
  const position = [number(2 ** 29, 4), number(-(2 ** 28), 4)];
  const [lat, lon] = [
    [0, 4, 0x85],
    [1, 4, 0x85],
  ];
  const fit = (type, ...messages) => {
    const data = [[0x40, 0, 0, 0, 0, 1, 0, 1, 0], [0, type], messages].flat(4);
    return Buffer.from([12, 0x20, 0, 0, ...number(data.length, 4), ...Buffer.from('.FIT'), ...data, 0, 0]);
  };
  const definition = [0x41, 0, 0, 20, 0, 5, [253, 4, 0x86], lat, lon, [6, 2, 0x84], [31, 1, 2]];
  const record = (at, speed = 0xffff, accuracy = 0xff, where = position) => [
    1,
    number(seconds + at, 4),
    where,
    number(speed, 2),
    accuracy,
  ];

  test('gives positions, speeds and accuracies, from chained files too', async () => {
    const lost = [number(0x7fff_ffff, 4), number(0x7fff_ffff, 4)];
    const { fixes, skipped } = await read(
      Buffer.concat([fit(4, definition, record(0, 2500, 6), record(1, 0, 0, lost)), fit(4, definition, record(2))]),
    );
    expect(fixes).toEqual([
      { ...here, time: noon, speed: 2.5, accuracy: 6 },
      { ...here, time: noon + 2000 },
    ]);
    expect(skipped).toEqual([{ reason: 'no coordinates', count: 1, first: 'record 2' }]);
  });

  test('reads short times, big-endian numbers and the fields that apps add', async () => {
    const other = [0x62, 0, 1, 0, 20, 2, lat, lon, 1, [0, 2, 0]];
    const short = (at) => [0xc0 | ((seconds + at) & 31), position.map((bytes) => bytes.toReversed()), 7, 7];
    const { fixes } = await read(fit(4, definition, record(0), other, short(20), short(45)));
    expect(fixes).toEqual([0, 20, 45].map((at) => ({ ...here, time: noon + at * 1000 })));
  });

  test('loses no record at the edges of chunks', async () => {
    const records = Array.from({ length: 10_000 }, (_, at) => record(at));
    const { fixes } = await read(fit(4, definition, ...records));
    expect(fixes.map(({ time }) => (time - noon) / 1000)).toEqual(records.map((_, at) => at));
  });

  test('takes nothing from a file that fails its checksum, in an archive too', async () => {
    const sound = fit(4, definition, record(0));
    sound.writeUInt16LE(0xbc60, sound.length - 2);
    const damaged = Buffer.from(sound);
    damaged[damaged.length - 7] ^= 1;
    expect(await refusal(damaged)).toContain('damaged');
    const { fixes, skipped } = await read(zip({ 'a.fit': damaged, 'b.fit': Buffer.concat([sound, sound]) }));
    expect(fixes).toEqual(Array(2).fill({ ...here, time: noon }));
    expect(skipped).toMatchObject([{ first: 'a.fit' }]);
  });

  test('skips a course, and refuses a cut or damaged file', async () => {
    expect(await read(fit(6, definition, record(0)))).toMatchObject({ fixes: [], skipped: [{ count: 1 }] });
    expect(await refusal(fit(4, definition, record(0)).subarray(0, -5))).toContain('cut short');
    expect(await refusal(fit(4, record(0)))).toContain('damaged');
  });
});
