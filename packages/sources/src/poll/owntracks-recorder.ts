import { isoTime } from '@sojourn/core/time';
import { isObject, type JsonObject, listOf, objectOf, textOf } from '../files/values/json.ts';
import { ownTracksReading } from '../push/owntracks.ts';
import { timeOf } from '../push/values.ts';
import { type TrackedDevice, type Tracker, usable } from './tracker.ts';

/** UTC, with no fraction or zone. */
function recorderTime(time: number): string {
  return isoTime(time).slice(0, 19);
}

function readDevice({ username, device, tst }: JsonObject): TrackedDevice {
  const id = `${textOf(username)}/${textOf(device)}`;
  return { id, name: id, lastSeenAt: timeOf(tst), position: 'coordinates' };
}

export const ownTracksRecorder: Tracker = {
  name: 'OwnTracks Recorder',
  deviceId: { pattern: /^[^/]+\/[^/]+$/, description: 'a user and a device, such as user/phone' },
  devices: {
    path: '/api/0/last',
    // With nothing stored yet, it sends an empty object.
    read: (json) => (typeof json === 'object' ? listOf(json).map(objectOf).map(readDevice) : undefined),
  },
  history(deviceId, { from, to }) {
    const [user = '', device = ''] = deviceId.split('/');
    return {
      path: '/api/0/locations',
      query: { user, device, from: recorderTime(from), to: recorderTime(to) },
      read: (json) =>
        isObject(json) && Array.isArray(json.data) ? usable(json.data.map(objectOf).map(ownTracksReading)) : undefined,
    };
  },
};
