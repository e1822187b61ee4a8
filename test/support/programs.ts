import { describe, it } from 'vitest';
import { findProgram, INSTALL_HINTS, type Program } from '../../infra/test-servers/programs.ts';

export const IN_CI = process.env.CI === 'true';

/** A suite that needs other programs. Without one it is skipped with a line that says what to install; in CI it fails. */
export function describeWith(programs: Program[], name: string, suite: () => void): void {
  const missing = programs.filter((program) => !findProgram(program));
  const remedy = missing.map((program) => INSTALL_HINTS[program]).join('; ');
  if (missing.length === 0) {
    describe(name, suite);
  } else if (IN_CI) {
    it(name, () => {
      throw new Error(`CI skips nothing: ${remedy}.`);
    });
  } else {
    process.stderr.write(`Skipped "${name}": ${remedy}.\n`);
    it.skip(name);
  }
}
