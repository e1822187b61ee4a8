// Starts an empty nats-server and mongod, prints the settings that lead to them, and removes both when it is stopped.
import { randomBytes } from 'node:crypto';
import { startMongod } from './mongod.ts';
import { startNats } from './nats.ts';
import { disposeAll } from './server.ts';

const stopped = new Promise((resolve) => process.on('SIGINT', resolve).on('SIGTERM', resolve));
const [nats, mongod] = await Promise.all([startNats(), startMongod()]);
console.log(`export SOJOURN_NATS_URL=${nats.url}`);
console.log(`export SOJOURN_MONGODB_URL=${mongod.url}/sojourn`);
console.log(`export SOJOURN_SECRET=${randomBytes(24).toString('hex')}`);
console.error(`Stop both with Ctrl-C, or: kill ${process.pid}`);
await stopped;
await disposeAll([nats, mongod]);
