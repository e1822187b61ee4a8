import { Simulation } from '@sojourn/core/analysis';
import { MAX_FIX_AGE_MS, makeRules, placeById, type Rules, type SetAsideReason } from '@sojourn/core/detection';
import type { Fix } from '@sojourn/core/geo';
import { DAY } from '@sojourn/core/time';
import { Command } from 'commander';
import { type Finding, Findings } from '../detect/findings.ts';
import { jsonLine, textLine } from '../detect/lines.ts';
import { sortFixes } from '../files/fixes.ts';
import { addFileOptions, type FileOptions } from '../files/options.ts';
import { loadPlaces } from '../files/places.ts';
import { counted, printLine } from '../output.ts';

interface DetectOptions extends FileOptions {
  places: string;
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
    .description('print the check-ins that a file of fixes would make, with no server')
    .argument('<trace>', 'a file of fixes, in any format that convert reads')
    .requiredOption('--places <file>', 'a file of places, such as GeoJSON')
    .option('--json', 'print a line of JSON for each')
    .option('--explain', 'also print near misses, and visits that are only logged'),
).action(detect);

async function detect(path: string, options: DetectOptions): Promise<void> {
  const places = await loadPlaces(options.places, options);
  const sorter = await sortFixes(path, options);
  // Only as much history as the most delayed fix needs, so that memory stays flat for a file in order.
  const rules = makeRules(places, [], Math.ceil(Math.min(sorter.longestDelayMs, MAX_FIX_AGE_MS) / DAY));
  await printFindings(rules, sorter.batches(), options).finally(() => sorter.close());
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
  for (const [reason, count] of findings.setAside) {
    console.error(`Set aside ${counted(count, 'fix', 'fixes')}: ${SET_ASIDE[reason]}`);
  }
  console.error(`${counted(total.checkins, 'check-in', 'check-ins')} from ${counted(total.fixes, 'fix', 'fixes')}`);
}
