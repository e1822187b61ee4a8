import type { PlaceDraft } from '@sojourn/core/geo';
import { isoTime } from '@sojourn/core/time';
import { InputError } from '@sojourn/runtime/errors';
import type { FileFix, FileKind } from '@sojourn/sources/files/read';
import { Command, Option } from 'commander';
import { addFileOptions, type FileOptions } from '../files/options.ts';
import { readAndReport } from '../files/report.ts';
import { counted, printLine } from '../output.ts';

interface ConvertOptions extends FileOptions {
  json?: boolean;
  only?: FileKind;
}

export const command = addFileOptions(
  new Command('convert')
    .description('print the fixes and places in a location file')
    .argument('<file>', 'a Google, OwnTracks or Swarm export, or GPX, KML, KMZ, TCX, FIT, GeoJSON or CSV')
    .option('--json', 'print a line of JSON for each')
    .addOption(new Option('--only <kind>', 'where a file holds both').choices(['fixes', 'places'])),
).action(convert);

async function convert(path: string, options: ConvertOptions): Promise<void> {
  const [fixLine, placeLine] = options.json ? [fixJson, placeJson] : [fixText, placeText];
  const total = { fixes: 0, places: 0, skips: 0 };
  for await (const { fixes, places, skipped } of readAndReport(path, options, options.only)) {
    total.fixes += fixes.length;
    total.places += places.length;
    total.skips = skipped.length;
    const lines = [...fixes.map(fixLine), ...places.map(placeLine)];
    if (lines.length > 0) await printLine(lines.join('\n'));
  }
  if (total.fixes + total.places === 0 && total.skips > 0) throw new InputError(`${path}: nothing in it can be used.`);
  console.error(`${counted(total.fixes, 'fix', 'fixes')} and ${counted(total.places, 'place', 'places')}`);
}

function fixJson({ time, lat, lon, accuracy, speed, hint, device, written, received }: FileFix): string {
  const optional = (value: number | undefined): string | undefined => (value === undefined ? value : isoTime(value));
  return JSON.stringify({
    time: isoTime(time),
    lat,
    lon,
    accuracy,
    speed,
    hint,
    device,
    written: optional(written),
    received: optional(received),
  });
}

function placeJson(place: PlaceDraft): string {
  return JSON.stringify(place);
}

function fixText({ time, lat, lon, accuracy, speed, hint, device }: FileFix): string {
  const details = [accuracy && `±${Math.round(accuracy)} m`, speed !== undefined && `${speed.toFixed(1)} m/s`, hint];
  return [isoTime(time), `${lat}, ${lon}`, ...details, device].filter(Boolean).join('  ');
}

function placeText({ name, lat, lon, radius, polygon }: PlaceDraft): string {
  return [name, `${lat}, ${lon}`, polygon ? 'polygon' : radius && `${radius} m`].filter(Boolean).join('  ');
}
