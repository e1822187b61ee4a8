import { InputError } from '@sojourn/runtime/errors';
import { FixSorter, UNNAMED_DEVICE } from '@sojourn/sources/files/fix-sorter';
import type { FileOptions } from './options.ts';
import { readAndReport } from './report.ts';

/** Reads a whole file, so that a fault in it shows before any fix is acted on. The caller closes the result. */
export async function sortFixes(path: string, options: FileOptions, device?: string): Promise<FixSorter> {
  const sorter = new FixSorter();
  try {
    let skips = 0;
    for await (const { fixes, skipped } of readAndReport(path, options, 'fixes')) {
      for (const fix of fixes) if (device === undefined || device === (fix.device ?? UNNAMED_DEVICE)) sorter.add(fix);
      skips = skipped.length;
    }
    if (sorter.count === 0 && skips > 0) throw new InputError(`${path}: none of its fixes can be used.`);
    if (sorter.count === 0)
      console.error(`${path}: it holds no fixes${device === undefined ? '' : ' from that device'}`);
    return sorter;
  } catch (error) {
    sorter.close();
    throw error;
  }
}
