import { SECOND } from '@sojourn/core/time';

export interface Progress {
  step: string;
  /** From 0 to 1, for a step that can tell. */
  share?: number;
}

const PRINT_EVERY_MS = 2 * SECOND;

/** Writes a line to standard error for each step, and for a growing share at most every few seconds. */
export function progressPrinter(): (progress: Progress) => void {
  let [lastStep, printedAt] = ['', 0];
  return ({ step, share }) => {
    if (step === lastStep && (share === undefined || performance.now() - printedAt < PRINT_EVERY_MS)) return;
    [lastStep, printedAt] = [step, performance.now()];
    const percent = share === undefined ? '' : ` (${Math.floor(100 * share)}%)`;
    process.stderr.write(`Migrating the data to format 2: ${step}${percent}.\n`);
  };
}
