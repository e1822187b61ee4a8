import { detailsOfGroup, type GroupDetails, groupCapChanges, setGroupCaps } from '@sojourn/operations';
import type { Platform } from '@sojourn/platform';
import { Command } from 'commander';
import { readCapOptions, withCapOptions } from '../cap-options.ts';
import { withExistingPlatform } from '../existing-platform.ts';
import { counted } from '../output.ts';

function describe({ id, owners, stored, caps, ownCaps }: GroupDetails): string {
  const capOf = (name: keyof typeof caps, unit: string): string =>
    `${caps[name]} ${unit}${ownCaps[name] === undefined ? ' (default)' : ''}`;
  return `${id}
  owners  ${owners.join(', ')}
  stores  ${counted(stored.people, 'person', 'people')}, ${counted(stored.places, 'place', 'places')}
  caps    ${capOf('people', 'people')}, ${capOf('places', 'places')}, ${capOf('rate', 'fixes a second')}`;
}

/** A command that acts on one group, and then shows it. */
function groupCommand(
  name: string,
  description: string,
  act?: (platform: Platform, id: string, options: Record<string, string>) => Promise<void>,
): Command {
  return new Command(name)
    .description(description)
    .argument('<group>', 'its id')
    .option('--json', 'print a line of JSON')
    .action((id: string, { json, ...options }: Record<string, string>) =>
      withExistingPlatform(async (platform) => {
        await act?.(platform, id, options);
        const details = await detailsOfGroup(platform, id);
        process.stdout.write(`${json ? JSON.stringify(details) : describe(details)}\n`);
      }),
    );
}

const capCommand = groupCommand('cap', 'limit a group’s people, places and fixes a second', (platform, id, options) =>
  setGroupCaps(platform, id, readCapOptions(groupCapChanges, options)),
);

export const command = new Command('group')
  .description('manage groups')
  .addCommand(groupCommand('find', 'show a group’s owners, size and caps'))
  .addCommand(withCapOptions(capCommand, groupCapChanges));
