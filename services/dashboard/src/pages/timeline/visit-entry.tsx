import { Badge, Text } from '@mantine/core';
import { IconCheck } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { STATES } from '../destinations/delivery-words.ts';
import { placesQuery } from '../places/queries.ts';
import { categoryOf } from '../venues/words.ts';
import { Entry, Line, type Listing } from './entry.tsx';
import { Gaps } from './gaps.tsx';
import type { Visit } from './queries.ts';
import classes from './timeline.module.css';
import { VisitDetails } from './visit-details.tsx';
import { spanOfVisit, statusLabelOf, toneOf } from './visit-words.ts';

/** Lists where the arrival was sent, with a badge for each delivery that is under way or waits for the user. */
function Outcomes({ deliveries }: Visit): ReactNode {
  const sent = deliveries.filter(({ event, state }) => event === 'arrival' && state === 'sent');
  const notable = deliveries.filter(
    ({ event, state, actions }) =>
      actions.includes('dismiss') || (event === 'arrival' && ['waiting', 'offered'].includes(state)),
  );
  const badges = new Map(
    notable.map(({ destination, state }) => [`${destination.name} · ${STATES[state].label}`, STATES[state].color]),
  );
  return (
    <>
      {sent.length > 0 && (
        <Text span display="block" size="xs" c="dimmed" mt={2} truncate>
          <IconCheck size={14} color="var(--mantine-color-anchor)" style={{ verticalAlign: '-0.2em' }} aria-hidden />{' '}
          Sent to {sent.map(({ destination }) => destination.name).join(', ')}
        </Text>
      )}
      {[...badges].map(([label, color]) => (
        <Badge component="span" key={label} color={color} maw="100%" mr={4}>
          {label}
        </Badge>
      ))}
    </>
  );
}

/** A visit keeps the name that its place had at the time. */
function NewName({ place }: Visit): ReactNode {
  const name = useQuery({ ...placesQuery, refetchOnMount: false }).data?.find(({ id }) => id === place.id)?.name;
  if (name === undefined || name === place.name) return null;
  return (
    <Text span display="block" size="xs" c="dimmed">
      Now called {name}
    </Text>
  );
}

interface VisitEntryProps extends Listing {
  visit: Visit;
  takesFocus?: boolean;
  children?: ReactNode;
}

export function VisitEntry({ visit, children, ...listing }: VisitEntryProps): ReactNode {
  const { place, note, status } = visit;
  const isGuess = place.kind === 'venue' && status !== 'checked-in';
  const span = spanOfVisit(visit, listing);
  const about = [categoryOf(place), place.town].filter(Boolean);
  // A bare time leaves room for the rest on its line.
  const texts = visit.leftAt === null ? [[span, ...about]] : [[span], about];
  const lines = (
    <>
      <NewName {...visit} />
      {texts.map((parts) => parts.length > 0 && <Line key={parts[0]}>{parts.join(' · ')}</Line>)}
      {note && <q className={classes.note}>{note}</q>}
      {visit.tags.map((tag) => (
        <Badge component="span" key={tag} color="gray" tt="none" maw="100%" mr={4}>
          {tag}
        </Badge>
      ))}
      {!listing.isOpen && <Outcomes {...visit} />}
    </>
  );
  return (
    <Entry
      {...listing}
      {...{ isGuess, lines }}
      tone={toneOf(visit)}
      title={isGuess ? `${place.name}?` : place.name}
      label={statusLabelOf(visit)}
      details={<VisitDetails visit={visit} linksToDay={!listing.day} />}
    >
      {children || (visit.gaps.length > 0 && <Gaps visit={visit} />)}
    </Entry>
  );
}
