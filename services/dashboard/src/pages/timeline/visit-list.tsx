import { Badge, Group, Text } from '@mantine/core';
import { IconCheck, IconMapPin } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { Fragment, type ReactNode, useEffect, useRef } from 'react';
import { formatStay } from '../../format/amounts.ts';
import { usePalette } from '../../map/palette.ts';
import { STATES } from '../destinations/delivery-words.ts';
import { placesQuery } from '../places/queries.ts';
import type { Visit } from './queries.ts';
import classes from './timeline.module.css';
import { VisitDetails } from './visit-details.tsx';
import { letterOf, spanOf, statusLabelOf, toneOf } from './visit-words.ts';

interface ListProps {
  visits: Visit[];
  /**
   * The day shown, as `formatDate` gives it. Without it the list spans days: it has no stops, and every time has its
   * date.
   */
  day?: string;
  selectedId: string | null;
  select: (id: string | null) => void;
}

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

function Item({
  visit,
  stop,
  day,
  selectedId,
  select,
}: Omit<ListProps, 'visits'> & { visit: Visit; stop: string }): ReactNode {
  const palette = usePalette();
  const item = useRef<HTMLLIElement>(null);
  const isOpen = visit.id === selectedId;
  useEffect(() => {
    if (isOpen) item.current?.scrollIntoView({ block: 'nearest' });
  }, [isOpen]);
  return (
    <li ref={item} className={classes.visit} data-open={isOpen || undefined}>
      <button
        type="button"
        className={classes.summary}
        aria-expanded={isOpen}
        onClick={() => select(isOpen ? null : visit.id)}
      >
        <span className={classes.stop} style={{ background: palette[toneOf(visit)], color: palette.halo }} aria-hidden>
          {day ? stop : <IconMapPin size={16} />}
        </span>
        <span className={classes.words}>
          <Group component="span" justify="space-between" align="baseline" wrap="nowrap" gap="xs">
            <Text span fw={600} miw={0}>
              {visit.place.name}
            </Text>
            <Text span size="xs" c="dimmed" flex="none">
              {statusLabelOf(visit)}
            </Text>
          </Group>
          <NewName {...visit} />
          <Text span display="block" size="sm" c="dimmed">
            {spanOf(visit, day)}
          </Text>
          {!isOpen && <Outcomes {...visit} />}
        </span>
      </button>
      {isOpen && (
        <div className={classes.details}>
          <VisitDetails visit={visit} linksToDay={!day} />
        </div>
      )}
    </li>
  );
}

export function VisitList({ visits, ...list }: ListProps): ReactNode {
  return (
    <ol className={classes.visits} aria-label="Visits">
      {visits.map((visit, index) => {
        const left = list.day && visits[index - 1]?.leftAt;
        const gapSeconds = left ? (Date.parse(visit.arrivedAt) - Date.parse(left)) / 1000 : 0;
        return (
          <Fragment key={visit.id}>
            {list.day && index > 0 && (
              <li className={classes.between} aria-hidden>
                {gapSeconds >= 60 && `${formatStay(gapSeconds)} later`}
              </li>
            )}
            <Item {...list} visit={visit} stop={letterOf(index)} />
          </Fragment>
        );
      })}
    </ol>
  );
}
