import { startMongod, startMongoReplicaSet } from '../../infra/test-servers/mongod.ts';
import { startNats, startNatsCluster } from '../../infra/test-servers/nats.ts';
import { makeDisk } from './disk.ts';
import { startProxy } from './proxy.ts';

/** Each rig gives the services' settings, the `backend` by which the campaign reads the store, and what it can break. */
export const RIGS = {
  async embedded(options, own) {
    const disk = own(makeDisk(options));
    return { env: { SOJOURN_DATA_DIR: disk.folder }, backend: { kind: 'embedded', dataDir: disk.folder }, disk };
  },

  async scaled(options, own) {
    const disk = own(makeDisk(options));
    const nats = own(await startNats(['-sd', disk.folder], options.nats));
    const mongod = own(await startMongod());
    const proxies = { NATS: own(await startProxy(nats.port)), MongoDB: own(await startProxy(mongod.port)) };
    const env = {
      SOJOURN_NATS_URL: `nats://127.0.0.1:${proxies.NATS.port}`,
      SOJOURN_MONGODB_URL: `mongodb://127.0.0.1:${proxies.MongoDB.port}/sojourn`,
      SOJOURN_QUEUE_MAX_MB: '16',
    };
    const backend = { kind: 'scaled', mongodbUrl: `${mongod.url}/sojourn` };
    return { env, backend, disk, proxies, servers: { NATS: nats, MongoDB: mongod } };
  },

  async clustered(options, own) {
    const nats = own(await startNatsCluster(options.nats));
    const mongodb = own(await startMongoReplicaSet());
    const env = { SOJOURN_NATS_URL: nats.url, SOJOURN_MONGODB_URL: mongodb.url, SOJOURN_NATS_REPLICAS: '3' };
    return { env, backend: { kind: 'scaled', mongodbUrl: mongodb.url }, clusters: { NATS: nats, MongoDB: mongodb } };
  },
};
