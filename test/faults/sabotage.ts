import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

const SABOTAGE = [
  // The mark, committed before each attempt, that its post may have gone out.
  [/doubtSince: (delivery\d*\.doubtSince) \?\? now\d*\b/, 'doubtSince: $1'],
  // The test that spares a punctual person the alarm.
  [/if \(outcome\d* === "arrived"\)/, 'if (false)'],
  // The same test, made again as the alarm is published and sent.
  [/return (told\d*\.some\(\(one\d*\) => one\d*\.userId === userId)/, 'return false && $1'],
];

/**
 * Gives the command of a temporary copy of the build that takes an interrupted attempt for one that was never made, and
 * overlooks expected arrivals.
 */
export function sabotagedCommand(atEnd = (remove) => process.on('exit', remove)) {
  const root = mkdtempSync(join(tmpdir(), 'sojourn-sabotaged-'));
  atEnd(() => rmSync(root, { recursive: true, force: true }));
  for (const path of ['package.json', 'packages/cli/bin', 'packages/cli/dist']) {
    cpSync(path, join(root, path), { recursive: true });
  }
  for (const path of ['node_modules', 'services']) symlinkSync(resolve(path), join(root, path));
  const dist = join(root, 'packages/cli/dist');
  const files = readdirSync(dist, { recursive: true })
    .filter((name) => name.endsWith('.js'))
    .map((name) => join(dist, name));
  for (const [code, replacement] of SABOTAGE) {
    const holders = files.filter((file) => readFileSync(file, 'utf8').match(code));
    if (holders.length === 0) throw new Error(`The code to remove is in no file of the build: ${code}`);
    // A build that comes from Turbo's cache is laid over the last one, whose chunks stay.
    for (const file of holders) writeFileSync(file, readFileSync(file, 'utf8').replace(code, replacement));
  }
  return join(root, 'packages/cli/bin/sojourn.js');
}
