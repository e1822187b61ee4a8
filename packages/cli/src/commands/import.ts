import { basename } from 'node:path';
import { requireAccount, type User } from '@sojourn/accounts';
import { addNewPlaces } from '@sojourn/checkins';
import { isoTimeOrNull } from '@sojourn/core/time';
import { postedToSwarm } from '@sojourn/delivery';
import {
  addJob,
  type Contents,
  checkPlaces,
  type FileToImport,
  importHistory,
  readContents,
  trackJob,
} from '@sojourn/journal';
import type { Platform } from '@sojourn/platform';
import { type FileKind, readFile } from '@sojourn/sources/files/read';
import { Command, Option } from 'commander';
import { withExistingPlatform } from '../existing-platform.ts';
import { addFileOptions, type FileOptions } from '../files/options.ts';
import { ProgressLine, reportSkips } from '../files/report.ts';
import { counted } from '../output.ts';

interface ImportOptions extends FileOptions {
  user: string;
  only?: FileKind;
  json?: boolean;
}

interface Result {
  text: string;
  json: object;
}

type NamedContents = Contents & { name: string };

export const command = addFileOptions(
  new Command('import')
    .description('add a file’s history to a user as visits, stays and tracks, or else its places; nothing is delivered')
    .argument('<file>', 'in any format that convert reads')
    .requiredOption('--user <email>', 'whose it is, by address or id')
    .addOption(new Option('--only <kind>', 'what to take from a file that holds both').choices(['fixes', 'places']))
    .option('--json', 'print the totals as JSON'),
).action(importFile);

async function addPlaces(platform: Platform, user: User, contents: NamedContents): Promise<Result> {
  const { places, skipped } = await checkPlaces(user.id, contents.name, contents);
  const added = (await addNewPlaces(platform, user, places)).length;
  const alreadyThere = places.length - added;
  reportSkips(contents.name, skipped);
  const text = `Added ${counted(added, 'place', 'places')}; ${alreadyThere} already there.`;
  return { text, json: { places: added, alreadyThere, skipped } };
}

async function addHistory(
  platform: Platform,
  user: User,
  contents: NamedContents,
  line: ProgressLine,
): Promise<Result> {
  const { name, drafts } = contents;
  const posted = await postedToSwarm(platform.store, user.id);
  const done = await trackJob(platform, user.id, await addJob(platform, user.id, basename(name)), (job, reach) =>
    importHistory(platform, user.id, { ...contents, posted }, job, (share) => {
      reach(share);
      line.show('Finding visits', share);
    }),
  );
  const { id, fixes, fixesKept = 0, visits, stays, from, to, skipped } = done;
  line.clear();
  reportSkips(name, skipped);
  // An export names everywhere that the person has been, and each would start checking in.
  if (drafts.length > 0)
    console.error(`${name}: its ${counted(drafts.length, 'place was', 'places were')} not added. See --only places.`);
  const added = `${counted(visits, 'past visit', 'past visits')} and ${counted(stays, 'stay', 'stays')}`;
  return {
    text: `Added ${added}, and kept ${fixesKept.toLocaleString('en')} of ${counted(fixes, 'fix', 'fixes')}.`,
    json: { id, fixes, fixesKept, from: isoTimeOrNull(from), to: isoTimeOrNull(to), visits, stays, skipped },
  };
}

function importFile(
  name: string,
  { only: kind, timeZone, dateOrder, encoding, ...options }: ImportOptions,
): Promise<void> {
  return withExistingPlatform(async (platform) => {
    const { store } = platform;
    const user = await requireAccount(store, options.user);
    const line = new ProgressLine();
    const file: FileToImport = {
      read: (chosen) => readFile(name, chosen),
      name,
      options: { kind, timeZone, dateOrder, encoding },
    };
    const contents = {
      ...(await readContents(file, platform.clock.now(), (share) => line.show(name, share)).finally(() =>
        line.clear(),
      )),
      name,
    };
    const isHistory =
      contents.fixes.count + contents.stated.checkins.length > 0 || (contents.drafts.length === 0 && kind !== 'places');
    const adding = isHistory ? addHistory(platform, user, contents, line) : addPlaces(platform, user, contents);
    const { text, json } = await adding.finally(() => contents.fixes.close());
    process.stdout.write(`${options.json ? JSON.stringify(json) : text}\n`);
  });
}
