import {
  cutConnections,
  fillDisk,
  freezeInjectors,
  freezeProcessor,
  killAtRandom,
  killInMidCheckIn,
  killInMidMail,
  killInMidWebhook,
  killLeader,
  orphanTransaction,
  restartServer,
} from './faults.ts';

const times = (count, ...faults) => Array.from({ length: count }, () => faults).flat();
const SERVERS = ['NATS', 'MongoDB'];
const AIMED = [killInMidCheckIn, killInMidMail, killInMidWebhook, freezeProcessor, freezeInjectors];

const FULL_SIZE = {
  layout: [...times(2, ['collector'], ['processor'], ['injector']), ['api'], ['maintenance']],
  peopleEach: 6,
  wanderers: 2,
  stopsEach: 80,
  deadlinesEach: 80,
  mayMount: true,
};

/** The seed shuffles each list of faults. */
export const FULL = {
  embedded: { ...FULL_SIZE, faults: [...times(5, killAtRandom(20)), ...AIMED, killInMidCheckIn, fillDisk] },
  scaled: {
    ...FULL_SIZE,
    faults: [
      ...times(4, killAtRandom(20)),
      ...AIMED,
      ...['kill', 'freeze'].map(orphanTransaction),
      ...SERVERS.flatMap((name) => [restartServer(name, 'stop'), restartServer(name, 'kill')]),
      ...times(2, ...SERVERS.map(cutConnections)),
      fillDisk,
    ],
  },
  clustered: {
    ...FULL_SIZE,
    peopleEach: 4,
    faults: [
      ...times(2, killAtRandom(10), killLeader('NATS', 'SOJOURN_INPUTS')),
      killLeader('NATS'),
      killLeader('MongoDB'),
    ],
  },
};

const SHORT_SIZE = {
  layout: [['api', 'maintenance'], ['collector'], ['processor'], ['injector']],
  peopleEach: 3,
  wanderers: 1,
  stopsEach: 30,
  deadlinesEach: 1,
  mayMount: false,
};

export const SHORT = {
  embedded: { ...SHORT_SIZE, faults: [killAtRandom(3), killInMidMail, fillDisk] },
  scaled: { ...SHORT_SIZE, faults: [killAtRandom(2), cutConnections('MongoDB'), restartServer('NATS', 'kill')] },
};
