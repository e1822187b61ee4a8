import { IconMapPin } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { LinkButton } from '../../ui/link-button.tsx';
import { Panel, Row, Rows } from '../../ui/panel.tsx';
import { type GroupPlace, type Member, sharersOf } from './queries.ts';

function detailOf({ id, externalId, tags = [], peopleTag }: GroupPlace, members: Member[]): string {
  const sharers = sharersOf(members, id) || (externalId === undefined && 'nobody');
  const facts = [
    externalId,
    tags.length > 0 && `Tagged ${tags.join(', ')}`,
    peopleTag && `For people tagged ${peopleTag}`,
    sharers && `Shared by ${sharers}`,
  ];
  return facts.filter(Boolean).join(' · ');
}

interface Listing {
  /** Each place's editor is beneath this path. */
  base: string;
}

export function PlaceRows({ base, places, members }: Listing & { places: GroupPlace[]; members: Member[] }): ReactNode {
  if (places.length === 0) return null;
  return (
    <Rows>
      {places.map((place) => (
        <Row key={place.id} icon={IconMapPin} title={place.name} detail={detailOf(place, members)}>
          <LinkButton size="xs" href={`${base}/${place.id}`} aria-label={`Edit ${place.name}`}>
            Edit
          </LinkButton>
        </Row>
      ))}
    </Rows>
  );
}

export function PlacesPanel({ base, ...panel }: Listing & { description: string; children?: ReactNode }): ReactNode {
  const add = (
    <LinkButton variant="filled" href={`${base}/new`}>
      Add a place
    </LinkButton>
  );
  return <Panel title="Places" actions={add} {...panel} />;
}
