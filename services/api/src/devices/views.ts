import { type SetAsideReason, trackOf } from '@sojourn/core/detection';
import { isoTime, isoTimeOrNull } from '@sojourn/core/time';
import { type Device, usernameOf } from '@sojourn/devices';
import { REFUSALS } from '@sojourn/sources/push/protocol';
import type { Track } from '@sojourn/tracking';
import type { z } from 'zod';
import type { deviceSchema, refusalSchema } from './schemas.ts';

const SET_ASIDE: Record<SetAsideReason, string> = {
  'no-position': REFUSALS['no-position'],
  future: "Fixes dated in the future. Check the device's clock.",
  'wrong-clock': "Fixes dated years ago. Check the device's clock.",
  'too-late': 'Fixes that came over a day behind newer ones, and were older than the history that you keep.',
};
const TEXTS: Record<string, string> = { ...REFUSALS, ...SET_ASIDE };

/** The collector's refusals beside what the decision set aside. */
export function refusalsJson(
  deviceId: string,
  track: Track | undefined,
  refused: Device['refusals'] = {},
): z.infer<typeof refusalSchema>[] {
  const { lastAt = 0, counts = {} } = track?.setAside?.[deviceId] ?? {};
  return [
    ...Object.entries(refused).map(([reason, tally]) => ({ reason, ...tally })),
    ...Object.entries(counts).map(([reason, count]) => ({ reason, count, lastAt })),
  ]
    .sort((a, b) => b.lastAt - a.lastAt)
    .map((refusal) => ({ ...refusal, text: TEXTS[refusal.reason] ?? '', lastAt: isoTime(refusal.lastAt) }));
}

export function deviceJson(userId: string, device: Device, track?: Track): z.infer<typeof deviceSchema> {
  const { id, name, app, sendRegions } = device;
  const newest = track && trackOf(track.state, id);
  return {
    id,
    name,
    app,
    username: usernameOf(userId, id),
    createdAt: isoTime(device.createdAt),
    sendRegions,
    regionsSent: device.regions?.slots.filter(Boolean).length ?? 0,
    encrypted: device.encryptionKey !== undefined,
    rotating: device.previousSecretHash !== undefined,
    firstFixAt: isoTimeOrNull(device.firstFixAt),
    lastFixAt: isoTimeOrNull(newest?.time),
    lastHeardAt: isoTimeOrNull(Math.max(device.heardAt ?? 0, newest?.received ?? 0) || null),
    wrongClock: track?.setAside?.[id]?.wrongClock ?? false,
    refusals: refusalsJson(id, track, device.refusals),
  };
}
