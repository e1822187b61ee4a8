import { isoTime } from '@sojourn/core/time';
import type { CatalogueLoad } from './tables.ts';

interface LoadJson extends Pick<CatalogueLoad, 'id' | 'name' | 'venues' | 'skipped' | 'replaced'> {
  status: 'loading' | 'ready' | 'failed';
  progress: number;
  startedAt: string;
  credit: string | null;
  problem: string | null;
}

/** As the command prints it and the API gives it. Neither shows a load that was removed. */
export function loadJson(load: CatalogueLoad): LoadJson {
  const { id, name, share: progress, venues, skipped, replaced, credit = null, problem = null } = load;
  const status = load.status as LoadJson['status'];
  return { id, name, status, progress, startedAt: isoTime(load.startedAt), venues, credit, skipped, replaced, problem };
}
