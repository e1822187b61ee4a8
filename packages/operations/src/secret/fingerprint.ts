import type { Config } from '@sojourn/runtime/config';
import { InputError } from '@sojourn/runtime/errors';
import { findOrMakeSecret, findSecret, secretFileOf } from '@sojourn/runtime/secret-file';
import { Vault } from '@sojourn/runtime/vault';
import { type Store, SYSTEM } from '@sojourn/store';
import { installation, RESETTING, RESTORING } from '../schema.ts';

/** The fingerprint of the data's secret or, while a command is replacing that, the command's mark. */
export async function readFingerprint(store: Store): Promise<string | undefined> {
  return (await store.get(installation, SYSTEM, 'secret'))?.fingerprint;
}

export function writeFingerprint(store: Store, fingerprint: string): Promise<void> {
  return store.put(installation, SYSTEM, 'secret', { fingerprint });
}

/** The fingerprint of the data's secret. New data takes the secret of these settings. */
export async function settleFingerprint(config: Config, store: Store): Promise<string> {
  const first = (): { fingerprint: string } => ({ fingerprint: new Vault(findOrMakeSecret(config)).fingerprint });
  const stored = await store.update(installation, SYSTEM, 'secret', (found) => (found ? undefined : first()));
  return refuseUnfinished((stored ?? first()).fingerprint);
}

/** Gives the fingerprint back, unless it is the mark of a command that was interrupted. */
export function refuseUnfinished(fingerprint: string): string {
  if (fingerprint === RESTORING) throw new InputError('A restore has not finished. Run `sojourn restore` again.');
  if (fingerprint === RESETTING)
    throw new InputError('A reset of the secret has not finished. Run `sojourn reset-secret --yes` again.');
  return fingerprint;
}

/** The vault of these settings, if their secret is the one with that fingerprint. */
export function findVault(config: Config, fingerprint: string): Vault | undefined {
  const secret = findSecret(config);
  const vault = secret === undefined ? undefined : new Vault(secret);
  return vault?.fingerprint === fingerprint ? vault : undefined;
}

function whatIsWrong(config: Config): string {
  const file = secretFileOf(config);
  if (config.secret) return 'SOJOURN_SECRET is not the secret that this data was stored with. Set it to that';
  if (!file) return 'SOJOURN_SECRET is not set, and this data needs the secret that it was stored with. Set it to that';
  const fault =
    findSecret(config) === undefined
      ? 'is missing, and this data needs the secret that it was stored with'
      : 'is not the secret that this data was stored with';
  return `The file ${file} ${fault}. Put that back, or set SOJOURN_SECRET to it`;
}

/** With another secret, stored tokens would fail one by one, long after starting. */
export function requireVault(config: Config, fingerprint: string): Vault {
  const vault = findVault(config, fingerprint);
  if (vault) return vault;
  throw new InputError(
    `${whatIsWrong(config)}. If it is lost for good, \`sojourn reset-secret\` says what going on without it would cost. Nothing was changed.`,
  );
}
