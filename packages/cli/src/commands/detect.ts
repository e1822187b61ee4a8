import { Simulation } from '@sojourn/core/analysis';
import { MAX_FIX_AGE_MS, makeRules, placeById, type Rules, type SetAsideReason } from '@sojourn/core/detection';
import type { Fix } from '@sojourn/core/geo';
import { DAY } from '@sojourn/core/time';
import { InputError } from '@sojourn/runtime/errors';
import { Command } from 'commander';
import { type Finding, Findings } from '../detect/findings.ts';
import { jsonLine, stayJsonLine, stayTextLine, textLine } from '../detect/lines.ts';
import { findStays } from '../detect/stays.ts';
import { sortFixes } from '../files/fixes.ts';
import { addFileOptions, type FileOptions } from '../files/options.ts';
import { loadPlaces } from '../files/places.ts';
import { counted, printLine } from '../output.ts';

interface DetectOptions extends FileOptions {
  places?: string;
  stays?: boolean;
  json?: boolean;
  explain?: boolean;
}

const SET_ASIDE: Record<SetAsideReason, string> = {
  'no-position': 'no position',
  future: 'dated in the future, so a clock is wrong',
  'wrong-clock': 'dated over a year before being received, so a clock is wrong',
  'too-late': 'out of order by more than a day, and over a year old',
};

export const command = addFileOptions(
  new Command('detect')
    .description('print the check-ins that a file of fixes would make, or its stays, with no server')
    .argument('<trace>', 'a file of fixes, in any format that convert reads')
    .option('--places <file>', 'a file of places, such as GeoJSON')
    .option('--stays', 'print the stays of 5 minutes or more instead, leaving out visits to any places')
    .option('--json', 'print a line of JSON for each')
    .option('--explain', 'also print near misses, and visits that are only logged'),
).action(detect);

async function detect(path: string, options: DetectOptions): Promise<void> {
  if (options.places === undefined && !options.stays) {
    throw new InputError('Give --places <file> to find check-ins, or --stays to find stays.');
  }
  const places = options.places === undefined ? [] : await loadPlaces(options.places, options);
  const sorter = await sortFixes(path, options);
  // Only as much history as the most delayed fix needs, so that memory stays flat for a file in order.
  const rules = makeRules(places, [], Math.ceil(Math.min(sorter.longestDelayMs, MAX_FIX_AGE_MS) / DAY));
  await (options.stays ? printStays : printFindings)(rules, sorter.batches(), options).finally(() => sorter.close());
}

function printTotals(found: string, fixes: number, setAside: Map<SetAsideReason, number>): void {
  for (const [reason, count] of setAside) {
    console.error(`Set aside ${counted(count, 'fix', 'fixes')}: ${SET_ASIDE[reason]}`);
  }
  console.error(`${found} from ${counted(fixes, 'fix', 'fixes')}`);
}

async function printStays(rules: Rules, batches: Iterable<Fix[]>, { json }: DetectOptions): Promise<void> {
  const { stays, fixes, setAside } = findStays(rules, batches);
  // The table of zones is large, and JSON needs none.
  const zones = json ? undefined : await import('@sojourn/places/build-place');
  for (const stay of stays) await printLine(zones ? stayTextLine(stay, zones.timeZoneOf(stay)) : stayJsonLine(stay));
  printTotals(counted(stays.length, 'stay', 'stays'), fixes, setAside);
}

async function printFindings(rules: Rules, batches: Iterable<Fix[]>, options: DetectOptions): Promise<void> {
  const simulation = new Simulation(rules);
  const findings = new Findings(options.explain === true);
  const total = { fixes: 0, checkins: 0 };
  const print = async (found: Finding[]): Promise<void> => {
    for (const finding of found) {
      const place = placeById(rules, (finding.visit ?? finding.nearMiss).placeId);
      if (!place) continue;
      if (finding.visit && finding.visit.action !== 'log') total.checkins++;
      await printLine((options.json ? jsonLine : textLine)(finding, place));
    }
  };
  for (const fixes of batches) {
    for (const fix of fixes) findings.add(simulation.feed(fix));
    total.fixes += fixes.length;
    await print(findings.takeFinished());
  }
  findings.add(simulation.finish());
  await print(findings.takeAll());
  printTotals(counted(total.checkins, 'check-in', 'check-ins'), total.fixes, findings.setAside);
}
