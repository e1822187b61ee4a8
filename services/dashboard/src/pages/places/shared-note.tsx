import type { ReactNode } from 'react';
import { LinkButton } from '../../ui/link-button.tsx';
import { Notice } from '../../ui/notice.tsx';
import type { Place } from './modes.ts';

/** For a group's place that the user shares, and so has among their own. */
export function SharedNote({ name, group }: { name: string; group: NonNullable<Place['group']> }): ReactNode {
  const link = (
    <LinkButton size="xs" href={`/groups/${group.id}/sharing`}>
      Review sharing
    </LinkButton>
  );
  return (
    <Notice title={`${name} belongs to ${group.name}`} action={link}>
      You share your arrivals and departures here. The group’s owners set its name, outline and rules.
    </Notice>
  );
}
