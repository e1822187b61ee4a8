import { VisuallyHidden } from '@mantine/core';
import { IconAntennaBarsOff, IconArrowNarrowDown } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import { formatDistance, formatStay } from '../../format/amounts.ts';
import { formatClock, formatTime } from '../../format/time.ts';
import type { Confirmed } from '../venues/confirm-stay.tsx';
import { OtherStays } from '../venues/other-stays.tsx';
import type { Listing } from './entry.tsx';
import type { Item, Visit } from './queries.ts';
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

function Leg({ leg, timeZone }: { leg: Extract<Item, { kind: 'trip' | 'gap' }>; timeZone?: string }): ReactNode {
  if (leg.kind === 'trip')
    return (
      <li className={classes.leg}>
        <IconArrowNarrowDown size={14} aria-hidden />
        <VisuallyHidden>A trip of </VisuallyHidden>
        {formatDistance(leg.distance)} · {formatStay(leg.duration)}
      </li>
    );
  const length = formatStay((Date.parse(leg.to) - Date.parse(leg.from)) / 1000);
  const [from, to] = [leg.from, leg.to].map((time) => (timeZone ? formatClock(time, timeZone) : formatTime(time)));
  return (
    <li className={classes.leg} data-gap>
      <IconAntennaBarsOff size={14} aria-hidden />
      Gap in the record, {from} – {to} · {length}
    </li>
  );
}

interface DiaryProps extends Selection {
  items: Item[];
  stops: Stop[];
  /** As `formatDate` gives it. */
  day: string;
}

/** A day in order of time: its visits and stays, and the trips and gaps between them. */
export function Diary({ items, stops, day, ...selection }: DiaryProps): ReactNode {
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
    if (item.kind !== 'visit') return <Leg key={`${item.kind} ${item.from}`} leg={item} timeZone={timeZone} />;
    const { visit } = item;
    const isNew = visit.id === confirmed?.id;
    return (
      <VisitEntry key={visit.id} visit={visit} takesFocus={isNew} {...listing(visit.id)}>
        {isNew && confirmed.otherStays > 0 && <OtherStays visit={confirmed} close={() => setConfirmed(undefined)} />}
      </VisitEntry>
    );
  }
  return (
    <ol className={classes.rail} data-joined aria-label="The day">
      {items.map(entryOf)}
    </ol>
  );
}

export function SearchResults({ visits, ...selection }: Selection & { visits: Visit[] }): ReactNode {
  return (
    <ol className={classes.rail} aria-label="Visits">
      {visits.map((visit) => (
        <VisitEntry key={visit.id} visit={visit} {...opening(visit.id, selection)} />
      ))}
    </ol>
  );
}
