import { existsSync } from 'node:fs';
import type { Config } from '@sojourn/runtime/config';
import { InputError } from '@sojourn/runtime/errors';
import { loadSecret, secretFileOf } from '@sojourn/runtime/secret-file';
import { Vault } from '@sojourn/runtime/vault';
import type { Schema } from '@sojourn/store/format';
import { formatVersion } from '@sojourn/store/format';
import { FILE_FORMAT, type Header, readBackupFile } from './file.ts';

function refuseOtherSecret(config: Config, { fingerprint }: Header): void {
  const file = secretFileOf(config);
  // Loading a secret that is not there would make a new one.
  const secret = file && existsSync(file) ? loadSecret(config) : config.secret;
  if (secret && new Vault(secret).fingerprint === fingerprint) return;
  const remedy = file ? `Copy that to ${file}, or set SOJOURN_SECRET to it` : 'Set SOJOURN_SECRET to that';
  throw new InputError(
    `This backup needs the secret that it was made with: the old SOJOURN_SECRET, or else the file "secret" in the old data folder. ${remedy}. Nothing was changed.`,
  );
}

/** Reads the whole backup, and refuses one that could not be restored to the end. It changes nothing. */
export async function checkBackup(path: string, config: Config, schema: Schema): Promise<Header> {
  let header: Header | undefined;
  for await (const line of readBackupFile(path)) {
    if (line.kind !== 'sojourn-backup') continue;
    if (line.fileFormat > FILE_FORMAT || line.dataFormat > formatVersion(schema)) {
      throw new InputError('This backup is from a newer Sojourn. Upgrade Sojourn.');
    }
    refuseOtherSecret(config, line);
    header = line;
  }
  if (!header) throw new InputError(`${path} is not a Sojourn backup.`);
  return header;
}
