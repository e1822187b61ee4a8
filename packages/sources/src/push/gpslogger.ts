import { speedOf } from '../files/values/numbers.ts';
import { type Dialect, readPairs, singleFixProtocol } from './osmand.ts';
import type { Protocol } from './protocol.ts';

/** It sends 0.0 for a speed that it does not know. */
const GPSLOGGER: Dialect = { accuracyKeys: ['accuracy', 'acc'], metresASecond: (speed) => speedOf(speed) || undefined };

export const gpsLogger: Protocol = singleFixProtocol((upload) => readPairs(upload, GPSLOGGER));
