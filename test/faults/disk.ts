import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const DISK_MB = 128;

function limitFileSize(pids, limit) {
  for (const pid of pids) execFileSync('prlimit', [`--pid=${pid}`, `--fsize=${limit}:`]);
}

/**
 * A folder that can be made full without filling the machine's disk: a small tmpfs where mounting is allowed, or else
 * a limit on the size of the files that the processes may write. `how` is null where neither can be had.
 */
export function makeDisk({ mayMount }) {
  const folder = mkdtempSync(join(tmpdir(), 'sojourn-faults-'));
  const mount = ['-t', 'tmpfs', '-o', `size=${DISK_MB}m,mode=0700`, 'tmpfs', folder];
  const isMounted = mayMount && spawnSync('mount', mount).status === 0;
  const ballast = join(folder, 'ballast');
  function dispose() {
    process.off('exit', dispose);
    if (isMounted) spawnSync('umount', ['--lazy', folder]);
    rmSync(folder, { recursive: true, force: true });
  }
  process.on('exit', dispose);
  if (!isMounted) {
    const how = spawnSync('prlimit', ['--version']).status === 0 ? 'a file-size limit' : null;
    const free = (pids) => limitFileSize(pids, 'unlimited');
    return { folder, how, fill: (pids) => limitFileSize(pids, 1), free, dispose };
  }
  return {
    folder,
    how: 'a tmpfs',
    fill() {
      try {
        writeFileSync(ballast, Buffer.alloc(DISK_MB * 2 ** 20), { flag: 'a' });
      } catch (error) {
        if (error.code !== 'ENOSPC') throw error;
      }
    },
    free: () => rmSync(ballast),
    dispose,
  };
}
