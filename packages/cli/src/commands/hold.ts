import { heldKinds, holdKind } from '@sojourn/delivery';
import { KIND_NAMES, type KindName } from '@sojourn/destinations/port';
import { InputError } from '@sojourn/runtime/errors';
import { Argument, Command } from 'commander';
import { withExistingPlatform } from '../existing-platform.ts';

export const command = new Command('hold')
  .description('make everyone’s deliveries to a kind of destination wait, and list what is held')
  .addArgument(new Argument('[kinds...]').choices(KIND_NAMES))
  .option('--release', 'let them carry on')
  .option('--json', 'print one line of JSON')
  .action((kinds: KindName[], { release, json }: { release?: boolean; json?: boolean }) =>
    withExistingPlatform(async ({ store }) => {
      if (release && kinds.length === 0) throw new InputError('Name the kinds to release.');
      for (const kind of kinds) await holdKind(store, kind, !release);
      const held = await heldKinds(store);
      console.log(json ? JSON.stringify({ heldKinds: held }) : `Held kinds: ${held.join(', ') || 'none'}`);
    }),
  );
