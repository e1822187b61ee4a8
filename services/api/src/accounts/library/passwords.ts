import type { Platform } from '@sojourn/platform';
import type { Auth, BetterAuthOptions } from 'better-auth';
import { betterAuth } from 'better-auth/minimal';
import { twoFactor } from 'better-auth/plugins/two-factor';
import { newRecoveryCodes } from '../recovery-codes.ts';
import { libraryOptions } from './options.ts';

export type PasswordLibrary = Auth<Omit<BetterAuthOptions, 'plugins'> & { plugins: [ReturnType<typeof twoFactor>] }>;

export function createPasswordLibrary(platform: Platform): PasswordLibrary {
  const plugins: [ReturnType<typeof twoFactor>] = [
    twoFactor({ issuer: 'Sojourn', backupCodeOptions: { customBackupCodesGenerate: newRecoveryCodes } }),
  ];
  return betterAuth({ ...libraryOptions(platform), plugins });
}
