// Each fault breaks something while traffic flows, mends what an operator would mend, and says what it did.
import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '@sojourn/core/time/time';
import { until } from '../support/wait.ts';

/** Longer than any lease: a partition's 10 s, a delivery's 12 s and a message's 15 s. */
const FREEZE_MS = 18 * SECOND;
const LONGEST_AMBUSH_MS = 90 * SECOND;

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

/** Lets the processors run a moment at a time, and leaves them stopped between planning a mail and noting that. */
async function stopInMidCheckIn({ fleet, walkers }) {
  const processors = fleet.running('processor');
  const pause = new Int32Array(new SharedArrayBuffer(4));
  await fleet.ready();
  for (const deadline = Date.now() + LONGEST_AMBUSH_MS; Date.now() < deadline; ) {
    signal(processors, 'SIGCONT');
    Atomics.wait(pause, 0, 0, 0.2 + Math.random() * 3);
    signal(processors, 'SIGSTOP');
    const areCaught = () => Promise.all(walkers.map((walker) => walker.isHalfRecorded()));
    // A write that was already on its way gets time to land.
    if ((await areCaught()).includes(true) && (await sleep(200).then(areCaught)).includes(true)) return processors;
  }
  signal(processors, 'SIGCONT');
  throw new Error('No processor could be caught in the middle of a check-in.');
}

export async function killInMidCheckIn(world) {
  world.fleet.kill(...(await stopInMidCheckIn(world)));
  return 'killed the processors between planning a check-in’s deliveries and noting that';
}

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
