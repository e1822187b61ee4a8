import type { Config } from '@sojourn/runtime/config';
import { InputError } from '@sojourn/runtime/errors';
import { secretFileOf } from '@sojourn/runtime/secret-file';
import { STORE_FORMAT } from '@sojourn/store';
import { findVault } from '../secret/fingerprint.ts';
import { FILE_FORMAT, type Header, readBackupFile } from './file.ts';

export function refuseOtherSecret(config: Config, { fingerprint }: Header): void {
  if (findVault(config, fingerprint)) return;
  const file = secretFileOf(config);
  const remedy = file ? `Copy that to ${file}, or set SOJOURN_SECRET to it` : 'Set SOJOURN_SECRET to that';
  throw new InputError(
    `This backup needs the secret that it was made with: the old SOJOURN_SECRET, or else the file "secret" in the old data folder. ${remedy}. If it is lost for good, give --without-secret. Nothing was changed.`,
  );
}

/** Reads the whole backup, and refuses one that could not be restored to the end. It changes nothing. */
export async function checkBackup(path: string, checkHeader: (header: Header) => void): Promise<Header> {
  let header: Header | undefined;
  for await (const line of readBackupFile(path)) {
    if (line.kind !== 'sojourn-backup') continue;
    if (line.fileFormat > FILE_FORMAT || line.dataFormat > STORE_FORMAT) {
      throw new InputError('This backup is from a newer Sojourn. Upgrade Sojourn.');
    }
    checkHeader(line);
    header = line;
  }
  if (!header) throw new InputError(`${path} is not a Sojourn backup.`);
  return header;
}
