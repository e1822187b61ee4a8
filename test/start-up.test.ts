import { readdirSync, readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { expect, test } from 'vitest';

const DIST = 'packages/cli/dist';
const STATIC_IMPORT = /^import (?:[^;]*? from )?"([^"]+)";/gm;
const SLOW_TO_LOAD = ['mongodb', '@nats-io/transport-node', 'axios', 'better-auth', 'mqtt', 'nodemailer'];

function librariesLoadedBy(file, seen = new Set()) {
  if (seen.has(file)) return [];
  seen.add(file);
  return [...readFileSync(file, 'utf8').matchAll(STATIC_IMPORT)].flatMap(([, specifier]) =>
    specifier.startsWith('.') ? librariesLoadedBy(resolve(dirname(file), specifier), seen) : [specifier],
  );
}

test('the services and the user command load no driver or client until it is needed', () => {
  const services = readdirSync(DIST).filter((name) => name.startsWith('start-'));
  expect(services).toHaveLength(5);
  for (const entry of [...services, 'commands/serve.js', 'commands/user.js']) {
    const loaded = librariesLoadedBy(resolve(DIST, entry));
    expect(
      loaded.filter((name) => SLOW_TO_LOAD.includes(name)),
      entry,
    ).toEqual([]);
  }
});
