// Each fault breaks something while traffic flows, mends what an operator would mend, and says what it did.
import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '@sojourn/core/time';
import { visits } from '@sojourn/journal';
import { EVERYONE } from '@sojourn/store';
import { getTrack } from '@sojourn/tracking';
import { withDatabase } from '../../infra/test-servers/mongod.ts';
import { newestTime } from '../../packages/core/src/detection/state.ts';
import { until } from '../support/wait.ts';

/** Longer than any lease: a partition's 10 s, a delivery's 12 s and a message's 15 s. */
const FREEZE_MS = 18 * SECOND;
const LONGEST_AMBUSH_MS = 90 * SECOND;
/** Well short of the minute after which MongoDB ends a transaction by itself. */
const LONGEST_ORPHAN_DELAY_MS = 40 * SECOND;

function signal(members, name) {
  for (const { child } of members) child.kill(name);
}

export const killAtRandom =
  (count) =>
  async ({ fleet, random }) => {
    for (let done = 0; done < count; done++) {
      const victim = random.pick(fleet.members);
      // One in five does not wait for its victim to finish starting.
      if (random.between(0, 1) > 0.2) await until('a restart', () => victim.isReady, 180 * SECOND);
      await sleep(random.between(0, SECOND));
      fleet.kill(victim);
    }
    return `killed ${count} processes at random`;
  };

/** Lets the members run a moment at a time, and leaves them stopped once `isCaught`. */
async function stopWhen(what, members, isCaught) {
  const pause = new Int32Array(new SharedArrayBuffer(4));
  for (const deadline = Date.now() + LONGEST_AMBUSH_MS; Date.now() < deadline; ) {
    signal(members, 'SIGCONT');
    Atomics.wait(pause, 0, 0, 0.2 + Math.random() * 3);
    signal(members, 'SIGSTOP');
    if (await isCaught()) return members;
  }
  signal(members, 'SIGCONT');
  throw new Error(`No process could be caught ${what}.`);
}

/** Stops the processors right after a check-in's commit, which is nearly always before the ack of its fix. */
async function stopInMidCheckIn({ fleet, store }) {
  await fleet.ready();
  const before = await store.count(visits, EVERYONE);
  const hasCommitted = async () => (await store.count(visits, EVERYONE)) > before;
  return stopWhen('in mid-check-in', fleet.running('processor'), hasCommitted);
}

export async function killInMidCheckIn(world) {
  world.fleet.kill(...(await stopInMidCheckIn(world)));
  return 'killed the processors right after a check-in’s commit';
}

/** MongoDB would keep the locks of such a transaction for a minute, and with them the tracks of its users. */
export const orphanTransaction = (how) => async (world) => {
  const { fleet, store, random, commuters, rig } = world;
  await fleet.ready();
  const victim = random.pick(fleet.running('processor'));
  await withDatabase(rig.backend.mongodbUrl, ({ client }) => {
    const isAnyIdleFor = (ms) => {
      const idle = { type: 'idleSession', 'transaction.timeInactiveMicros': { $gte: ms * 1000 } };
      return client
        .db('admin')
        .aggregate([{ $currentOp: { idleSessions: true } }, { $match: idle }])
        .hasNext();
    };
    // The transactions of the processes that still run are idle too, but only for a moment.
    const isOpen = async () => (await isAnyIdleFor(0)) && sleep(600).then(() => isAnyIdleFor(500));
    return stopWhen('with a transaction open', [victim], isOpen);
  });
  const struckAt = Date.now();
  if (how === 'kill') fleet.kill(victim);
  const newestFixes = () =>
    Promise.all(commuters.map(async ({ user }) => newestTime((await getTrack(store, user.id)).state)));
  const before = await newestFixes();
  const haveAllMoved = async () => (await newestFixes()).every((time, i) => time > before[i]);
  await until('work to resume', haveAllMoved, LONGEST_ORPHAN_DELAY_MS).finally(() => signal([victim], 'SIGCONT'));
  const seconds = ((Date.now() - struckAt) / SECOND).toFixed(1);
  return `${how === 'kill' ? 'killed' : 'froze'} a processor with a transaction open, and work resumed in ${seconds} s`;
};

export async function freezeProcessor(world) {
  const [frozen, ...others] = world.random.shuffled(await stopInMidCheckIn(world));
  signal(others, 'SIGCONT');
  await sleep(FREEZE_MS);
  signal([frozen], 'SIGCONT');
  return 'froze a processor past its lease, and resumed it';
}

/** Runs `strike` when a mail has been taken and its sender has not heard so. */
async function duringNextMail({ mailbox }, strike) {
  let striking = null;
  mailbox.beforeReply = () => {
    striking ??= Promise.resolve(strike());
    return striking;
  };
  await until('a mail', () => striking !== null, LONGEST_AMBUSH_MS);
  await striking;
  mailbox.beforeReply = () => {};
}

export async function killInMidMail(world) {
  await duringNextMail(world, () => world.fleet.kill(...world.fleet.running('injector')));
  return 'killed the injectors between a mail’s arrival and its receipt';
}

export async function freezeInjectors(world) {
  const injectors = world.fleet.running('injector');
  await world.fleet.ready();
  await duringNextMail(world, () => signal(injectors, 'SIGSTOP'));
  await sleep(FREEZE_MS);
  for (const injector of world.random.shuffled(injectors)) {
    signal([injector], 'SIGCONT');
    await sleep(2 * SECOND);
  }
  return 'froze the injectors in mid-mail past their leases, and resumed them one by one';
}

export async function killInMidWebhook({ fleet, receiver }) {
  const { statusFor } = receiver;
  receiver.statusFor = () => {
    receiver.statusFor = statusFor;
    fleet.kill(...fleet.running('injector'));
    return 204;
  };
  await until('a webhook', () => receiver.statusFor === statusFor, LONGEST_AMBUSH_MS);
  return 'killed the injectors between a webhook’s arrival and its receipt';
}

export const restartServer =
  (name, how) =>
  async ({ rig, random }) => {
    await rig.servers[name][how]();
    await sleep(random.between(0, 3 * SECOND));
    await rig.servers[name].start();
    return `${how === 'kill' ? 'killed' : 'stopped'} ${name}, and started it again`;
  };

export const cutConnections =
  (name) =>
  async ({ rig, random }) => {
    rig.proxies[name].losesReplies = true;
    await sleep(random.between(SECOND, 3 * SECOND));
    rig.proxies[name].cut();
    return `lost the replies of ${name}, then cut every connection to it`;
  };

/** The node stays down until check-ins have come through without it. */
export const killLeader =
  (name, stream) =>
  async ({ rig, receiver }) => {
    const leader = await rig.clusters[name].leader(stream);
    await leader.kill();
    await rig.clusters[name].leader(stream);
    const before = receiver.accepted().length;
    await until(`check-ins without the ${name} leader`, () => receiver.accepted().length > before + 2, 180 * SECOND);
    await leader.start();
    return `killed the leader of ${stream ?? name}, saw check-ins go on, and started it again`;
  };

export async function fillDisk({ rig: { disk, servers }, fleet, people }) {
  if (!disk.how) return 'SKIPPED the full disk: neither mount nor prlimit can be used here';
  await fleet.ready();
  const pids = servers ? [servers.NATS.pid] : fleet.members.map(({ child }) => child.pid);
  const refusals = () => people.reduce((sum, person) => sum + person.refusals, 0);
  const before = refusals();
  // Filled again and again, since space that a server frees would end the fault early.
  const isFelt = () => sleep(500, disk.fill(pids)).then(() => refusals() > before + 2 * people.length);
  await until('phones to be refused', isFelt, 180 * SECOND);
  disk.free(pids);
  // NATS switches JetStream off at a full disk, until it is restarted. 2.9.10 can then hang in shutting down.
  await servers?.NATS.kill();
  await servers?.NATS.start();
  return `filled the disk of ${servers ? 'NATS' : 'the data folder'} (${disk.how}) until phones were refused`;
}
