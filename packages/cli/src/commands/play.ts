import { SECOND } from '@sojourn/core/time';
import { systemClock } from '@sojourn/runtime/clock';
import { InputError } from '@sojourn/runtime/errors';
import { Command, Option } from 'commander';
import { sortFixes } from '../files/fixes.ts';
import { addFileOptions, type FileOptions } from '../files/options.ts';
import type { Login } from '../files/phone.ts';
import { counted } from '../output.ts';

interface PlayOptions extends FileOptions, Login {
  device?: string;
  json?: boolean;
}

export const command = addFileOptions(
  new Command('play')
    .description('post a file to a running server as a phone would, with its times shifted to end now')
    .argument('<trace>', 'any file of fixes that `convert` reads')
    .addOption(
      new Option('--url <url>', "the server's address")
        .env('SOJOURN_PUBLIC_URL')
        .default(`http://127.0.0.1:${process.env.PORT || 3000}`),
    )
    .addOption(new Option('--username <name>', "the device's username").makeOptionMandatory())
    .addOption(
      new Option('--password <password>', "the device's password").env('SOJOURN_DEVICE_PASSWORD').makeOptionMandatory(),
    )
    .option('--device <name>', 'which device to play, where the file holds several')
    .option('--json', 'print the result as JSON'),
).action(play);

async function play(path: string, options: PlayOptions): Promise<void> {
  const { ownTracksMessage, Phone } = await import('../files/phone.ts');
  const phone = new Phone(options);
  const fixes = await sortFixes(path, options, options.device);
  try {
    if (fixes.count === 0) throw new InputError(`${path}: there is nothing to play.`);
    if (fixes.devices.length > 1) {
      const names = fixes.devices.slice(0, 10).map((name) => JSON.stringify(name));
      throw new InputError(`${path}: it holds several devices (${names.join(', ')}). Choose one with --device.`);
    }
    const shiftSeconds = Math.floor((systemClock.now() - fixes.latestTime) / SECOND);
    for (const batch of fixes.batches()) {
      for (const fix of batch) await phone.send(ownTracksMessage(fix, shiftSeconds * SECOND));
    }
    const summary = `Sent ${counted(phone.sent, 'fix', 'fixes')}, with times shifted by ${shiftSeconds} s.`;
    console.log(options.json ? JSON.stringify({ sent: phone.sent, shiftSeconds }) : summary);
  } finally {
    fixes.close();
  }
}
