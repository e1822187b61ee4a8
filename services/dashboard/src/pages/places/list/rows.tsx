import { Button, Checkbox } from '@mantine/core';
import { useIntersection } from '@mantine/hooks';
import { IconChevronRight, IconMoon, IconUsers } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { memo, type ReactNode, useEffect, useState } from 'react';
import { Link } from 'wouter';
import { formatDistance, formatDuration } from '../../../format/amounts.ts';
import { ToneIcon } from '../../../map/tone-icon.tsx';
import { nightsIn, receivesPlace } from '../audience.tsx';
import { placeLink } from '../link.ts';
import { announces, MODES, type Place } from '../modes.ts';
import classes from '../places.module.css';
import { checkinDestinationsQuery, nightsQuery } from '../queries.ts';

/** Rows are added as the list is scrolled, so that a thousand places open as quickly as fifty. */
const ROWS_AT_ONCE = 50;

interface PlaceRowProps {
  place: Place;
  isSeen: boolean;
  isSleptIn: boolean;
  /** Undefined unless places are being selected. */
  isSelected: boolean | undefined;
  toggle: (id: string) => void;
}

function detailOf({ mode, radius, dwell, hours }: Place): string {
  const size = radius === undefined ? 'Polygon' : formatDistance(radius);
  const rules = mode === 'private' ? [] : [dwell ? `after ${formatDuration(dwell)}` : 'at once', hours && 'set hours'];
  return [MODES[mode].label, size, ...rules].filter(Boolean).join(' · ');
}

const PlaceRow = memo(({ place, isSeen, isSleptIn, isSelected, toggle }: PlaceRowProps): ReactNode => {
  const words = (
    <span className={classes.words}>
      <span className={classes.name}>{place.name}</span>
      <span className={classes.detail}>{detailOf(place)}</span>
      {place.group && <span className={classes.detail}>Belongs to {place.group.name}, and you share it</span>}
      {isSleptIn && (
        <span className={classes.exposed}>
          <IconMoon size={14} aria-hidden /> Others see it, and you spend nights here
        </span>
      )}
    </span>
  );
  if (isSelected !== undefined) {
    return (
      // biome-ignore lint/a11y/noLabelWithoutControl: the checkbox is its control.
      <label className={classes.row}>
        <Checkbox
          mx={8}
          disabled={Boolean(place.group)}
          checked={isSelected && !place.group}
          onChange={() => toggle(place.id)}
        />
        {words}
      </label>
    );
  }
  return (
    <Link href={placeLink(place.id)} className={classes.row}>
      <ToneIcon icon={MODES[place.mode].icon} tone={MODES[place.mode].tone} />
      {words}
      {isSeen && <IconUsers size={16} role="img" title="Others see check-ins here" />}
      <IconChevronRight size={16} aria-hidden />
    </Link>
  );
});

interface PlaceRowsProps {
  places: Place[];
  selected: ReadonlySet<string> | undefined;
  toggle: (id: string) => void;
}

export function PlaceRows({ places, selected, toggle }: PlaceRowsProps): ReactNode {
  const watching = useQuery(checkinDestinationsQuery).data?.filter(({ seenByOthers }) => seenByOthers) ?? [];
  const nights = useQuery(nightsQuery).data;
  const [count, setCount] = useState(ROWS_AT_ONCE);
  const { ref, entry } = useIntersection();
  useEffect(() => {
    if (entry?.isIntersecting) setCount((before) => before + ROWS_AT_ONCE);
  }, [entry]);
  return (
    <>
      <ul className={classes.rows} aria-label="Places">
        {places.slice(0, count).map((place) => {
          const isSeen = announces(place) && watching.some((destination) => receivesPlace(destination, place.id));
          const isSleptIn = isSeen && nightsIn(place, nights) > 0;
          return (
            <li key={place.id}>
              <PlaceRow {...{ place, isSeen, isSleptIn, toggle }} isSelected={selected?.has(place.id)} />
            </li>
          );
        })}
      </ul>
      {count < places.length && (
        <Button ref={ref} variant="subtle" onClick={() => setCount(count + ROWS_AT_ONCE)}>
          Show more
        </Button>
      )}
    </>
  );
}
