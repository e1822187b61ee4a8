import { createApiToken, setRole } from '@sojourn/accounts';
import { isoTime } from '@sojourn/core/time';
import { capChanges, resetByOperator, setCaps, setSuspended } from '@sojourn/operations';
import { deleteAccount } from '@sojourn/privacy';
import { InputError } from '@sojourn/runtime/errors';
import type { Command } from 'commander';
import { readCapOptions, withCapOptions } from '../cap-options.ts';
import { userCommand } from './for-user.ts';

const capCommand = userCommand<Record<string, string>>(
  'cap',
  'limit what a user stores',
  (platform, user, { json: _json, ...given }) => setCaps(platform, user.id, readCapOptions(capChanges, given)),
);

export const manageCommands: Command[] = [
  userCommand('find', 'show one user, with no position or place name', async (_platform, user) => user),

  userCommand('suspend', "stop a user's collection, deliveries and access", (platform, { id }) =>
    setSuspended(platform, id, true),
  ),

  userCommand('resume', 'lift a suspension', (platform, { id }) => setSuspended(platform, id, false)),

  withCapOptions(capCommand, capChanges),

  userCommand<{ revoke?: boolean }>('admin', 'make a user an administrator', ({ store }, { id }, { revoke }) =>
    setRole(store, id, revoke ? 'user' : 'admin'),
  ).option('--revoke', 'make them an ordinary user again'),

  userCommand<{ clearTwoFactor?: boolean }>(
    'reset-password',
    'print a link with which a user sets a password',
    async (platform, { id }, { clearTwoFactor = false, json }) => {
      const { link, expiresAt } = await resetByOperator(platform, id, { clearTwoFactor, by: 'command' });
      return json ? JSON.stringify({ link, expiresAt: isoTime(expiresAt) }) : link;
    },
  ).option('--clear-two-factor', 'also turn two-factor codes off, for someone who has lost them'),

  userCommand('token', 'print a new API token for a user', async (platform, { id }, { json }) => {
    const { token } = await createApiToken(platform, id, 'Made by the operator');
    platform.log.warn({ userId: id }, 'An operator made an API token');
    return json ? JSON.stringify({ token }) : token;
  }),

  userCommand<{ yes?: boolean }>(
    'delete',
    'delete a user and all their data',
    async (platform, user, { yes, json }) => {
      if (!yes) throw new InputError(`This deletes ${user.email} and all their data for good. Add --yes to go ahead.`);
      await deleteAccount(platform, user);
      return json ? JSON.stringify({ id: user.id, deleted: true }) : `Deleted ${user.email}.`;
    },
  ).option('--yes', 'go ahead'),
];
