import { type Icon, IconLock, IconMapPin, IconNotebook, IconQuestionMark } from '@tabler/icons-react';
import type { Schemas } from '../../api/client.ts';
import type { MapPlace, Tone } from '../../map/types.ts';

export type Place = Schemas['Place'];

export const MODES: Record<Place['mode'], { label: string; meaning: string; icon: Icon; tone: Tone }> = {
  auto: { label: 'Check in', meaning: 'Checks you in by itself.', icon: IconMapPin, tone: 'sea' },
  ask: { label: 'Ask first', meaning: 'Checks you in once you say yes.', icon: IconQuestionMark, tone: 'amber' },
  log: { label: 'Log only', meaning: 'Records the visit for you, and tells nobody.', icon: IconNotebook, tone: 'grey' },
  private: {
    label: 'Private',
    meaning: 'Keeps no position from in or around it, hides stays and venues there, and never checks in.',
    icon: IconLock,
    tone: 'violet',
  },
};

export function onMap(place: Place, emphasised = false): MapPlace {
  return { ...place, tone: MODES[place.mode].tone, emphasised };
}

export function announces({ mode }: Pick<Place, 'mode'>): boolean {
  return mode === 'auto' || mode === 'ask';
}
