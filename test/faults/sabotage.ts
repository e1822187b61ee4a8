import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

const CLAIM = /store\.insert\((deliveries\d*, userId, delivery\.id, delivery)\)/;
/** Whoever plans a delivery stores it, even where its key is taken. */
const NO_CLAIM = 'store.put($1).then(() => true)';

/** Gives the command of a temporary copy of the build that lacks the idempotency claim. */
export function commandWithoutClaim(atEnd = (remove) => process.on('exit', remove)) {
  const root = mkdtempSync(join(tmpdir(), 'sojourn-sabotaged-'));
  atEnd(() => rmSync(root, { recursive: true, force: true }));
  for (const path of ['package.json', 'packages/cli/bin', 'packages/cli/dist']) {
    cpSync(path, join(root, path), { recursive: true });
  }
  for (const path of ['node_modules', 'services']) symlinkSync(resolve(path), join(root, path));
  const dist = join(root, 'packages/cli/dist');
  const holders = readdirSync(dist, { recursive: true })
    .filter((name) => name.endsWith('.js'))
    .map((name) => join(dist, name))
    .filter((file) => readFileSync(file, 'utf8').match(CLAIM));
  if (holders.length === 0) throw new Error('The claim is in no file of the build.');
  // A build that comes from Turbo's cache is laid over the last one, whose chunks stay.
  for (const file of holders) writeFileSync(file, readFileSync(file, 'utf8').replace(CLAIM, NO_CLAIM));
  return join(root, 'packages/cli/bin/sojourn.js');
}
