import { Command } from 'commander';
import type { Finding } from '../doctor/finding.ts';

function describe({ level, check, message, remedy }: Finding): string {
  const start = `${level.padEnd(9)}${check.padEnd(14)}`;
  return `${start}${message}${remedy ? `\n${' '.repeat(start.length)}${remedy}` : ''}`;
}

export const command = new Command('doctor')
  .description('check a set-up, and say how to mend what is wrong; exits 1 on a problem')
  .option('--json', 'print a line of JSON for each finding')
  .action(async ({ json }: { json?: boolean }) => {
    const { diagnose } = await import('../doctor/doctor.ts');
    const findings = await diagnose(process.env);
    for (const finding of findings) console.log(json ? JSON.stringify(finding) : describe(finding));
    if (findings.some(({ level }) => level === 'problem')) process.exitCode = 1;
  });
