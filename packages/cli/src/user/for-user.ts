import { type Account, requireAccount } from '@sojourn/accounts';
import { detailsOf, type UserDetails } from '@sojourn/operations';
import type { Platform } from '@sojourn/platform';
import { Command } from 'commander';
import { withExistingPlatform } from '../existing-platform.ts';
import { counted } from '../output.ts';

function describe({
  id,
  email,
  name,
  role,
  suspended,
  createdAt,
  signIn,
  stored,
  historyDays,
  caps,
}: UserDetails): string {
  const methods = [
    signIn.password && 'password',
    signIn.twoFactor && 'two-factor codes',
    signIn.oidc && 'OpenID Connect',
  ];
  return `${email}
  id        ${id}
  name      ${JSON.stringify(name)}
  role      ${role}${suspended ? ', suspended' : ''}
  created   ${createdAt}
  signs in  ${methods.filter(Boolean).join(', ') || 'with API tokens only'}
  stores    ${counted(stored.places, 'place', 'places')}, ${counted(stored.visits, 'visit', 'visits')}, ${counted(historyDays, 'day', 'days')} of history
  caps      ${caps.places} places, ${caps.devices} devices, ${caps.destinations} destinations, ${caps.historyDays} days of history`;
}

/** A command that acts on one user. What `act` gives is printed: words as they are, or a user in full. */
export function userCommand<Options>(
  name: string,
  description: string,
  act: (platform: Platform, user: Account, options: Options & { json?: boolean }) => Promise<Account | string>,
): Command {
  return new Command(name)
    .description(description)
    .argument('<user>', 'an e-mail address or an id')
    .option('--json', 'print a line of JSON')
    .action((idOrEmail: string, options: Options & { json?: boolean }) =>
      withExistingPlatform(async (platform) => {
        const result = await act(platform, await requireAccount(platform.store, idOrEmail), options);
        const show = options.json ? JSON.stringify : describe;
        process.stdout.write(`${typeof result === 'string' ? result : show(await detailsOf(platform, result))}\n`);
      }),
    );
}
