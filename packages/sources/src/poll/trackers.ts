import { homeAssistant } from './home-assistant.ts';
import { ownTracksRecorder } from './owntracks-recorder.ts';
import { traccar } from './traccar.ts';
import type { Tracker } from './tracker.ts';

export const TRACKER_KINDS = ['traccar', 'home-assistant', 'owntracks-recorder'] as const;
export type TrackerKind = (typeof TRACKER_KINDS)[number];

/** The one kind that is subscribed to, and not polled. */
export const MQTT_KIND = 'owntracks-mqtt';
export const SOURCE_KINDS = [...TRACKER_KINDS, MQTT_KIND] as const;
export type SourceKind = (typeof SOURCE_KINDS)[number];

export const TRACKERS: Record<TrackerKind, Tracker> = {
  traccar,
  'home-assistant': homeAssistant,
  'owntracks-recorder': ownTracksRecorder,
};
