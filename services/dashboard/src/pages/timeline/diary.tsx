import { VisuallyHidden } from '@mantine/core';
import { IconAntennaBarsOff, IconArrowNarrowDown } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import { formatDistance, formatStay } from '../../format/amounts.ts';
import { formatClock, formatTime } from '../../format/time.ts';
import type { NearMiss } from '../near-misses/card.tsx';
import type { Confirmed } from '../venues/confirm-stay.tsx';
import { OtherStays } from '../venues/other-stays.tsx';
import type { Listing } from './entry.tsx';
import { NearMissEntry } from './near-miss-entry.tsx';
import type { Day, Item } from './queries.ts';
import type { Found } from './search.ts';
import { StayEntry } from './stay-entry.tsx';
import { type Stop, zoneOf } from './stops.ts';
import classes from './timeline.module.css';
import { VisitEntry } from './visit-entry.tsx';
import { letterOf } from './visit-words.ts';

export interface Selection {
  selectedId: string | null;
  select: (id: string | null) => void;
}

function opening(id: string, { selectedId, select }: Selection): Pick<Listing, 'isOpen' | 'toggle'> {
  const isOpen = id === selectedId;
  return { isOpen, toggle: () => select(isOpen ? null : id) };
}

interface LegProps {
  leg: Extract<Item, { kind: 'trip' | 'gap' }>;
  diary: Day;
  timeZone?: string;
}

/** At either end of the day, its length would only say how far off midnight is. */
function gapWords({ leg, diary, timeZone }: LegProps): string {
  const [from, to] = [leg.from, leg.to].map((time) => (timeZone ? formatClock(time, timeZone) : formatTime(time)));
  if (leg.from === diary.from && leg.to === diary.to) return 'No record of this day';
  if (leg.from === diary.from) return `No record before ${to}`;
  if (leg.to === diary.to) return `No record after ${from}`;
  return `No record, ${from} – ${to} · ${formatStay((Date.parse(leg.to) - Date.parse(leg.from)) / 1000)}`;
}

function Leg(props: LegProps): ReactNode {
  const { leg } = props;
  if (leg.kind === 'trip')
    return (
      <li className={classes.leg}>
        <IconArrowNarrowDown size={14} aria-hidden />
        <VisuallyHidden>A trip of </VisuallyHidden>
        {formatDistance(leg.distance)} · {formatStay(leg.duration)}
      </li>
    );
  return (
    <li className={classes.leg} data-gap>
      <IconAntennaBarsOff size={14} aria-hidden />
      {gapWords(props)}
    </li>
  );
}

interface DiaryProps extends Selection {
  diary: Day;
  stops: Stop[];
  nearMisses: NearMiss[];
  /** As `formatDate` gives it. */
  day: string;
}

/** A day in order of time: its visits and stays, the trips and gaps between them, and its near misses. */
export function Diary({ diary, stops, nearMisses, day, ...selection }: DiaryProps): ReactNode {
  const [confirmed, setConfirmed] = useState<Confirmed>();
  const timeZone = zoneOf(stops);
  const listing = (id: string): Listing => ({
    day,
    timeZone,
    letter: letterOf(stops.findIndex((stop) => stop.id === id)),
    ...opening(id, selection),
  });
  function entryOf(item: Item): ReactNode {
    if (item.kind === 'stay')
      return <StayEntry key={item.stay.id} stay={item.stay} onConfirmed={setConfirmed} {...listing(item.stay.id)} />;
    if (item.kind !== 'visit') return <Leg key={`${item.kind} ${item.from}`} leg={item} {...{ diary, timeZone }} />;
    const { visit } = item;
    const isNew = visit.id === confirmed?.id;
    return (
      <VisitEntry key={visit.id} visit={visit} takesFocus={isNew} {...listing(visit.id)}>
        {isNew && confirmed.otherStays > 0 && <OtherStays visit={confirmed} close={() => setConfirmed(undefined)} />}
      </VisitEntry>
    );
  }
  const rows = [
    ...diary.items.map((item) => ({ at: Date.parse(item.from), row: entryOf(item) })),
    // By its middle, so that it follows the stay, visit or trip during which it happened.
    ...nearMisses.map((miss) => ({
      at: (Date.parse(miss.from) + Date.parse(miss.to)) / 2,
      row: <NearMissEntry key={`miss ${miss.id}`} nearMiss={miss} timeZone={timeZone} />,
    })),
  ];
  return (
    <ol className={classes.rail} data-joined aria-label="The day">
      {rows.sort((a, b) => a.at - b.at).map(({ row }) => row)}
    </ol>
  );
}

export function SearchResults({ found, ...selection }: Selection & { found: Found[] }): ReactNode {
  return (
    <ol className={classes.rail} aria-label="Visits">
      {found.map((one) =>
        one.kind === 'visit' ? (
          <VisitEntry key={one.visit.id} visit={one.visit} {...opening(one.visit.id, selection)} />
        ) : (
          <StayEntry
            key={one.stay.id}
            stay={one.stay}
            onConfirmed={({ id }) => selection.select(id)}
            {...opening(one.stay.id, selection)}
          />
        ),
      )}
    </ol>
  );
}
