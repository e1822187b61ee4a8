import { stat, statfs } from 'node:fs/promises';
import { type Finding, ok, problem, warning } from './finding.ts';

const MB = 1024 * 1024;
const NEARLY_FULL_BYTES = 50 * MB;
const LOW_BYTES = 1024 * MB;
/** Linux's magic numbers for the file systems that SQLite's locks and syncs cannot be trusted on. */
const UNFIT_SYSTEMS = new Map([
  [0x6969, 'NFS'],
  [0xff534d42, 'SMB'],
  [0xfe534d42, 'SMB'],
  [0x01021994, 'tmpfs'],
]);

export function diskFinding(disk: string, freeBytes: number): Finding {
  const message = `${disk} has ${Math.floor(freeBytes / MB).toLocaleString('en')} MB free.`;
  if (freeBytes >= LOW_BYTES) return ok('disk', message);
  const remedy = 'Free some space. While it is full, phones are told to keep their fixes and try again.';
  return (freeBytes < NEARLY_FULL_BYTES ? problem : warning)('disk', message, remedy);
}

export async function checkDataFolder(folder: string): Promise<Finding[]> {
  const [{ bavail, bsize, type }, { mode }] = await Promise.all([statfs(folder), stat(folder)]);
  const findings = [diskFinding('The data folder’s disk', bavail * bsize)];
  const unfit = process.platform === 'linux' && UNFIT_SYSTEMS.get(type);
  if (unfit) findings.push(warning('disk', `The data folder is on ${unfit}.`, 'Move it to a local disk.'));
  if (process.platform !== 'win32' && mode & 0o002) {
    findings.push(warning('disk', 'Other users can replace files in the data folder.', `Run: chmod 700 ${folder}`));
  }
  return findings;
}
