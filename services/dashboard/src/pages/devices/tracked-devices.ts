import type { Schemas } from '../../api/client.ts';
import { formatRelative } from '../../format/time.ts';

type TrackedDevice = Schemas['SourceTest']['devices'][number];

interface DeviceOption {
  value: string;
  label: string;
  disabled: boolean;
}

const GROUPS = {
  coordinates: 'With a position',
  zones: 'Known only by zone',
  none: 'With no position',
  added: 'Added already',
};
const MARKS = { coordinates: undefined, zones: 'zones only', none: 'no position', added: 'added already' };

/** A shared name gets the id, which in Home Assistant also tells a person from their phone. */
export function distinctName({ id, name }: TrackedDevice, all: TrackedDevice[]): string {
  return all.some((other) => other.name === name && other.id !== id) ? `${name} (${id})` : name || id;
}

/** Options for a select, the most useful first. One that a source other than `ownSourceId` polls is disabled. */
export function deviceOptions(all: TrackedDevice[], ownSourceId?: string): { group: string; items: DeviceOption[] }[] {
  const options = all.map((device) => {
    const { id, sourceId, position, lastSeenAt } = device;
    const state = sourceId !== null && sourceId !== ownSourceId ? 'added' : position;
    const mark = MARKS[state] ?? (lastSeenAt && `seen ${formatRelative(lastSeenAt)}`);
    const label = [distinctName(device, all), mark].filter(Boolean).join(' · ');
    return { state, option: { value: id, label, disabled: state === 'added' } };
  });
  return Object.entries(GROUPS)
    .map(([state, group]) => ({ group, items: options.flatMap((each) => (each.state === state ? each.option : [])) }))
    .filter(({ items }) => items.length > 0);
}
