import { INVITATION_DAYS, invitationLink, invite } from '@sojourn/accounts';
import { withPlatform } from '@sojourn/operations';
import { InputError } from '@sojourn/runtime/errors';
import { wholeNumberSetting } from '@sojourn/runtime/settings';
import { Command } from 'commander';

export const inviteCommand = new Command('invite')
  .description('print a link with which one person signs up')
  .argument('[email]', 'the only address that may accept it')
  .option('--admin', 'make them an administrator')
  .option('--days <days>', 'how long the link works', String(INVITATION_DAYS.usual))
  .option('--json', 'print a line of JSON')
  .action((email: string | undefined, options: { admin?: boolean; days: string; json?: boolean }) => {
    const { data: days, error } = wholeNumberSetting(1, INVITATION_DAYS.most).safeParse(options.days);
    if (error) throw new InputError(`--days ${error.issues[0]?.message}.`);
    return withPlatform(process.env, async (platform) => {
      const invitation = await invite(platform, { email, days, role: options.admin ? 'admin' : 'user' });
      const link = invitationLink(platform, invitation);
      process.stdout.write(`${options.json ? JSON.stringify({ id: invitation.id, link }) : link}\n`);
    });
  });
