import { randomBytes } from 'node:crypto';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '@sojourn/core/time';
import { ALL_TABLES } from '@sojourn/operations';
import { openDatabase } from '@sojourn/store';
import { whenReady } from '../../infra/test-servers/server.ts';
import { sojourn } from '../support/command.ts';
import { apiClient } from '../support/installation.ts';
import { startMailbox } from '../support/mailbox.ts';
import { until } from '../support/wait.ts';
import { startWebhookReceiver } from '../support/webhook-receiver.ts';
import { startFleet } from './fleet.ts';
import { Household } from './household.ts';
import { Commuter, Walker, Wanderer } from './people.ts';
import { seeded } from './random.ts';
import { RIGS } from './rigs.ts';
import { judge } from './verdict.ts';

const LONGEST_RECOVERY_MS = 120 * SECOND;
const LONGEST_SETTLING_MS = 45 * SECOND;

async function buildWorld({ rigName, plan, seed, command }, own) {
  const rig = await RIGS[rigName](plan, own);
  const mailbox = own(await startMailbox());
  const [receiver, groupReceiver] = [await startWebhookReceiver(), await startWebhookReceiver()];
  for (const { close } of [receiver, groupReceiver]) own({ dispose: close });
  const env = {
    ...rig.env,
    SOJOURN_SECRET: randomBytes(24).toString('hex'),
    SOJOURN_PARTITIONS: '8',
    // These phones retry at once. With the usual minute, no alarm would come between two kills of a collector.
    SOJOURN_TIMER_GRACE_SECONDS: '3',
    SOJOURN_ALLOW_PRIVATE_HOSTS: '127.0.0.1',
    ...mailbox.env,
  };
  const emails = Array.from({ length: 2 * plan.peopleEach + plan.wanderers }, (_, i) => `user-${i}@example.org`);
  const added = await sojourn(['user', 'add', ...emails, '--admin', '--json'], env);
  if (added.code !== 0) throw new Error(added.stderr);
  const fleet = await startFleet(command, plan.layout, env, own);
  const store = await openDatabase(rig.backend, ALL_TABLES);
  own({ dispose: () => store.close() });

  const users = added.lines().map((user) => ({ ...user, ...apiClient(fleet.running('api')[0].url, user.token) }));
  const { stopsEach, deadlinesEach } = plan;
  const world = { rig, mailbox, receiver, groupReceiver, fleet, store, random: seeded(seed), stopsEach, deadlinesEach };
  world.admin = users[0];
  const kindOf = (i) => (i >= 2 * plan.peopleEach ? Wanderer : i % 2 ? Walker : Commuter);
  world.people = users.map((user, i) => new (kindOf(i))(user, world));
  world.commuters = world.people.filter((person) => person instanceof Commuter);
  await Promise.all(world.people.map((person) => person.furnish()));
  const walkers = world.people.filter((person) => person instanceof Walker);
  world.household = new Household(world, world.commuters[0], walkers);
  await world.household.furnish();
  return world;
}

/** So that each fault strikes a system at work, and not one that is still down from the last. */
async function recovery({ receiver, fleet }) {
  await fleet.ready();
  const before = receiver.accepted().length;
  await until('check-ins to flow', () => receiver.accepted().length > before, LONGEST_RECOVERY_MS);
}

/** A run in which no mail came would prove nothing about mail. */
async function warmUp({ mailbox }) {
  await until('a mail', () => mailbox.mails.some(({ subject }) => subject.startsWith('Arrived')), LONGEST_RECOVERY_MS);
}

async function strikeAndJudge(world, plan, say) {
  const troubles = [];
  const noted = (error) => void troubles.push(error.message);
  const living = Promise.all(world.people.map((person) => person.live().catch(noted)));
  try {
    await warmUp(world);
    for (const fault of world.random.shuffled(plan.faults)) {
      await recovery(world);
      say(await fault(world));
    }
    await recovery(world);
  } catch (error) {
    noted(error);
  }
  world.isWindingDown = true;
  await Promise.race([living, sleep(LONGEST_RECOVERY_MS, undefined, { ref: false })]);
  world.isOver = true;
  await living;
  // Work that is still on its way is not lost, so only what stays wrong counts. A double or a false alarm never comes right.
  for (const deadline = Date.now() + LONGEST_SETTLING_MS; ; await sleep(SECOND)) {
    const { faults, figures } = await whenReady('a verdict', () => judge(world));
    const isFinal = faults.every((fault) => /DOUBLED|FALSE/.test(fault)) || Date.now() > deadline;
    if (isFinal) return { faults: [...troubles, ...faults], figures };
  }
}

function saveLogs({ members }) {
  const folder = mkdtempSync(join(tmpdir(), 'sojourn-fault-logs-'));
  for (const [i, { services, output }] of members.entries())
    writeFileSync(join(folder, `${i}-${services}.log`), output);
  return folder;
}

/** Runs one plan on one rig. It has passed where `faults` is empty. */
export async function runCampaign({ command = resolve('packages/cli/bin/sojourn.js'), say = () => {}, ...options }) {
  const owned = [];
  const own = (thing) => owned.unshift(thing) && thing;
  let world = null;
  let verdict = null;
  try {
    world = await buildWorld({ ...options, command }, own);
    verdict = await strikeAndJudge(world, options.plan, say);
    return verdict;
  } finally {
    if (world && verdict?.faults.length !== 0) say(`the services’ logs are in ${saveLogs(world.fleet)}`);
    for (const thing of owned) await thing.dispose();
  }
}
