import { Badge, Group, Text } from '@mantine/core';
import { IconMapPin } from '@tabler/icons-react';
import { Fragment, type ReactNode, useEffect, useRef } from 'react';
import { formatDuration } from '../../format/amounts.ts';
import { usePalette } from '../../map/palette.ts';
import { STATES } from '../destinations/delivery-words.ts';
import type { Visit } from './queries.ts';
import classes from './timeline.module.css';
import { VisitDetails } from './visit-details.tsx';
import { spanOf, standingOf, toneOf } from './visit-words.ts';

interface ListProps {
  visits: Visit[];
  /** As `formatDate` gives it. Without it the list is no one day's: it has no stops, and every time has its date. */
  day?: string;
  selectedId: string | null;
  select: (id: string | null) => void;
}

/** A badge for each destination that has the arrival, and for anything that waits for the user. */
function Outcomes({ deliveries }: Visit): ReactNode {
  const shown = deliveries.filter(
    ({ event, state, actions }) => actions.includes('dismiss') || (event === 'arrival' && state !== 'skipped'),
  );
  const byLabel = new Map(
    shown.map(({ destination, state }) => [`${destination.name} · ${STATES[state].label}`, STATES[state].color]),
  );
  return (
    byLabel.size > 0 && (
      <Group component="span" gap={4} mt={4}>
        {[...byLabel].map(([label, color]) => (
          <Badge component="span" key={label} color={color} maw="100%">
            {label}
          </Badge>
        ))}
      </Group>
    )
  );
}

function Item({
  visit,
  stop,
  day,
  selectedId,
  select,
}: Omit<ListProps, 'visits'> & { visit: Visit; stop: number }): ReactNode {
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
              {standingOf(visit)}
            </Text>
          </Group>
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
                {gapSeconds >= 60 && `${formatDuration(Math.round(gapSeconds / 60) * 60)} later`}
              </li>
            )}
            <Item {...list} visit={visit} stop={index + 1} />
          </Fragment>
        );
      })}
    </ol>
  );
}
