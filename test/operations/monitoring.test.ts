import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { freePort } from '../../infra/test-servers/ports.ts';
import { requireProgram } from '../../infra/test-servers/programs.ts';
import { startInstallation } from '../support/installation.ts';
import { east, pairPhone } from '../support/phone.ts';
import { describeWith } from '../support/programs.ts';
import { until } from '../support/wait.ts';
import { startWebhookReceiver } from '../support/webhook-receiver.ts';
import { closing, scrape, useOwnership } from './support.ts';

const own = useOwnership();

function promtool(args, input) {
  const { status, stdout, stderr } = spawnSync(requireProgram('promtool')[0], args, { input, encoding: 'utf8' });
  return { status, output: stdout + stderr };
}

describeWith(['promtool'], 'the alert rules', () => {
  test('fire when they should, and only then', () => {
    expect(promtool(['check', 'rules', 'infra/prometheus/alerts.yaml'])).toMatchObject({ status: 0 });
    expect(promtool(['test', 'rules', 'infra/prometheus/alerts.test.yaml'])).toMatchObject({ status: 0 });
  });

  test('name only metrics and labels that Sojourn has', async () => {
    const port = await freePort();
    const receiver = own(await startWebhookReceiver(), closing);
    const sojourn = own(await startInstallation({ env: { SOJOURN_METRICS_PORT: `${port}` } }));
    const admin = await sojourn.addUser('--admin');
    await admin.put('admin/holds/swarm');
    await admin.post('places', { name: 'Cafe', dwell: 0, ...east(0) });
    await admin.post('destinations', { kind: 'webhook', url: receiver.url });
    await fetch(`${sojourn.url}/ingest/owntracks`, { method: 'POST' });
    await (await pairPhone(admin, sojourn.url)).report(east(0));
    await until('a delivery', async () => /^sojourn_deliveries_total{/m.test(await scrape(port)));
    const text = await scrape(port);

    const rules = readFileSync('infra/prometheus/alerts.yaml', 'utf8');
    const uses = [...rules.matchAll(/(?:by \((\w+)\) [a-z(]+)?(sojourn_\w+)(?:{(.*?)})?/g)];
    expect(uses.length).toBeGreaterThan(10);
    for (const [, grouping, name, matchers = ''] of uses) {
      const sample = new RegExp(`^${name}[{ ].*`, 'm').exec(text)?.[0];
      expect(sample, name).toBeDefined();
      const labels = [grouping, ...[...matchers.matchAll(/(\w+)[=!]/g)].map(([, label]) => label)].filter(Boolean);
      for (const label of labels) expect(sample).toContain(`${label}="`);
    }
    expect(text).toMatch(/^process_resident_memory_bytes \d/m);
    expect(text).not.toMatch(new RegExp(`Cafe|${admin.id}`));
    const ours = text.split('\n').filter((line) => /^(# \w+ )?sojourn_/.test(line));
    expect(promtool(['check', 'metrics'], `${ours.join('\n')}\n`)).toEqual({ status: 0, output: '' });
  });
});
