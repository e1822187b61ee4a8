import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import type { Environment } from '@sojourn/runtime/settings';
import type { CatalogueLoad } from '@sojourn/venues';

/** The command's build puts this beside the bundle that holds this code. */
const LOADING_PROCESS = fileURLToPath(new URL('loading-process.js', import.meta.url));

/**
 * A load takes minutes and hundreds of megabytes, which a process of its own keeps from the server. The caller may close
 * `fd` at once. It resolves when the process has ended, whatever came of the load.
 */
export async function loadInProcess(
  fd: number,
  job: { load: CatalogueLoad; credit?: string; encoding?: string },
  env: Environment,
  stopping: AbortSignal,
): Promise<void> {
  const child = spawn(process.execPath, [LOADING_PROCESS, JSON.stringify(job)], {
    env,
    stdio: [fd, 'inherit', 'inherit'],
  });
  const stop = (): boolean => child.kill();
  stopping.addEventListener('abort', stop);
  await once(child, 'exit').finally(() => stopping.removeEventListener('abort', stop));
}
