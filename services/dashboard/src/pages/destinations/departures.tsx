import { Checkbox } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Fields } from '../../ui/form.tsx';
import type { Changes, Kind } from './queries.ts';
import { useScope } from './scope.ts';

/** Shown only for a kind that leaves departures to the user. */
export function DeparturesField({ kind, isOn }: { kind: Kind; isOn?: boolean }): ReactNode {
  const who = useScope().groupId ? 'the name, the place and when they left' : 'your name, the place and when you left';
  if (!kind.departuresAreOptional) return null;
  return (
    <Checkbox
      name="sendsDepartures"
      label="Also send departures"
      description={`If an arrival was sent here, a second message follows with ${who}.`}
      defaultChecked={isOn}
    />
  );
}

export function readDepartures(kind: Kind, fields: Fields): Pick<Changes, 'sendsDepartures'> {
  return kind.departuresAreOptional ? { sendsDepartures: fields.text('sendsDepartures') !== '' } : {};
}
