export { openQueue } from './open.ts';
export { Abandoned, throughOutages } from './outages.ts';
export {
  MAX_BODY_BYTES,
  type Message,
  type OutgoingMessage,
  type PartitionConsumer,
  QUEUE_NAMES,
  type Queue,
  type QueueName,
  type RetainedLog,
} from './port.ts';
export { MAX_BATCH_BYTES, readQueueSettings } from './settings.ts';
export { startWorker, type Worker } from './worker.ts';
