// npm run bench [-- PART...]: prints a table of figures beside their baselines and targets. It needs Linux.
import { availableParallelism } from 'node:os';
import { applications } from './applications.ts';
import { catalogue } from './catalogue.ts';
import { detect } from './detect.ts';
import { fleet } from './fleet.ts';
import { burst, manyPhones } from './http.ts';
import { longImport } from './import.ts';
import { migration } from './migration.ts';
import { neighbours } from './neighbours.ts';
import { polling } from './polling.ts';
import { reports } from './reports.ts';
import { scaled } from './scaled.ts';
import { fruitlessSearch } from './search.ts';
import { smallHost } from './small-host.ts';

const PARTS = {
  phones: manyPhones,
  burst,
  fleet,
  applications,
  search: fruitlessSearch,
  reports,
  scaled,
  polling,
  neighbours,
  idle: smallHost,
  detect,
  migration,
  import: longImport,
  catalogue,
};

const asked = process.argv.slice(2);
if (asked.some((name) => !Object.hasOwn(PARTS, name))) {
  console.error(`The parts are: ${Object.keys(PARTS).join(', ')}.`);
  process.exit(2);
}

console.log(`Node ${process.versions.node}, ${availableParallelism()} ${process.arch} cores\n`);
console.log('| What | Figure | Baseline | Target | Met |\n|---|---|---|---|---|');
for (const name of asked.length > 0 ? asked : Object.keys(PARTS)) {
  for await (const { what, figure, baseline = '', target, met } of await PARTS[name]()) {
    console.log(
      `| ${what} | ${figure} | ${baseline} | ${target} | ${met === undefined ? '' : met ? 'yes' : '**no**'} |`,
    );
    if (met === false) process.exitCode = 1;
  }
}
