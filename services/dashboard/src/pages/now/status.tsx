import { Button, Group, Progress, Text } from '@mantine/core';
import { HOUR, MINUTE } from '@sojourn/core/time';
import {
  type Icon,
  IconAntennaBarsOff,
  IconHourglassHigh,
  IconLock,
  IconMapPin,
  IconMapPinCheck,
  IconPlayerPause,
  IconWalk,
} from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { lazy, type ReactNode, Suspense, useEffect, useState } from 'react';
import { Link } from 'wouter';
import { navigate } from 'wouter/use-browser-location';
import type { Schemas } from '../../api/client.ts';
import { formatDuration } from '../../format/amounts.ts';
import { formatDateTime, formatRelative, formatTime } from '../../format/time.ts';
import { ToneIcon } from '../../map/tone-icon.tsx';
import type { Tone } from '../../map/types.ts';
import { placesQuery } from '../places/queries.ts';
import type { Confirmed } from '../venues/confirm-stay.tsx';
import { Credits } from '../venues/credits.tsx';
import { titleOf } from '../venues/words.ts';
import classes from './now.module.css';
import { questionsQuery, recentQuery, sendersQuery } from './queries.ts';

const StayChoices = lazy(() => import('./stay.tsx'));

type Now = Schemas['Now'];
type Dwell = NonNullable<Now['dwell']>;

/** A position older than this is where the person was, not where they are. */
const FRESH_MS = 30 * MINUTE;
const CLOCK_ONLY_MS = 12 * HOUR;
const OUTCOMES: Record<Dwell['outcome'], string> = {
  'check-in': 'you are checked in',
  ask: 'you are asked',
  log: 'the visit is logged',
  paused: 'the visit is logged, for you alone, because of the pause',
  cooldown: 'the visit is recorded, with no check-in: you arrived within the cooldown',
  hours: 'the dwell ends, with no check-in: you arrived outside the hours',
  nothing: 'the dwell ends, with no new check-in',
};

interface Headline {
  icon: Icon;
  tone: Tone;
  title: string;
  detail: string;
  more?: ReactNode;
}

function Countdown({ dwell, skewMs }: { dwell: Dwell; skewMs: number }): ReactNode {
  const { place, endsAt, decidesAt, outcome } = dwell;
  const [clock, setClock] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setClock(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.max(0, (Date.parse(endsAt) - clock - skewMs) / 1000);
  const silence = decidesAt ? `. If none comes, that is at ${formatTime(decidesAt, place.timeZone)}.` : '';
  return (
    <div>
      <Progress
        aria-label="Dwell"
        value={100 * Math.max(0, 1 - seconds / (place.dwell || 1))}
        transitionDuration={900}
      />
      <Text size="sm" mt={6} role="timer" className={classes.timer}>
        <b>{seconds > 0 ? formatDuration(seconds) : 'One more fix'}</b> until {OUTCOMES[outcome]}
        {seconds === 0 && silence}
      </Text>
    </div>
  );
}

function since({ arrivedAt, place }: { arrivedAt: string; place: { timeZone: string } }, now: number): string {
  const elapsed = now - Date.parse(arrivedAt);
  const format = elapsed < CLOCK_ONLY_MS ? formatTime : formatDateTime;
  return `Since ${format(arrivedAt, place.timeZone)}${elapsed < MINUTE ? '' : ` · ${formatDuration(Math.floor(elapsed / MINUTE) * 60)}`}`;
}

/** Says what is left to set up, once both lists have loaded. */
function noPosition(places: unknown[] | undefined, senders: unknown[] | undefined): Headline {
  const headline = { icon: IconAntennaBarsOff, tone: 'grey', title: 'No position yet' } as const;
  if (!places || !senders) return { ...headline, detail: '' };
  const link = (href: string, label: string): ReactNode => (
    <Button component={Link} href={href}>
      {label}
    </Button>
  );
  if (senders.length > 0)
    return { ...headline, detail: 'No device has sent a usable fix.', more: link('/devices', 'Check your devices') };
  const left = places.length > 0 ? 'Pair a phone' : 'Add a place and pair a phone';
  const more = link('/start', places.length > 0 ? 'Finish setting up' : 'Get started');
  return { ...headline, detail: `${left}, and you will see yourself here.`, more };
}

function awayFromPlaces({ devices, moving }: Now, now: number): Headline | undefined {
  const device = devices.find(({ followed }) => followed) ?? devices[0];
  if (!device) return undefined;
  const detail = `Last fix ${formatRelative(Math.min(now, Date.parse(device.lastFixAt)), now)}`;
  const isFresh = now - Date.parse(device.lastFixAt) < FRESH_MS;
  if (!device.position) return { icon: IconLock, tone: 'violet', title: 'Somewhere private', detail };
  if (moving) return { icon: IconWalk, tone: 'blue', title: isFresh ? 'On the move' : 'Last seen on the move', detail };
  const { lat, lon } = device.position;
  const more = (
    <Button variant="default" onClick={() => navigate('/places/new', { state: { lat, lon } })}>
      Add a place here
    </Button>
  );
  return {
    icon: IconMapPin,
    tone: 'blue',
    title: isFresh ? 'Not at any of your places' : 'Last seen outside your places',
    detail,
    more,
  };
}

/** A check-in at a venue that has not ended. With no phone to end it, it counts only for a while. */
function atVenue(latest: Schemas['Visit'] | undefined, { moving }: Now, now: number): Headline | undefined {
  if (latest?.place.kind !== 'venue' || latest.leftAt !== null || moving) return undefined;
  if (latest.origin === 'manual' && now - Date.parse(latest.arrivedAt) > FRESH_MS) return undefined;
  const title = `${latest.automatic ? 'Very likely at' : 'At'} ${latest.place.name}`;
  return { icon: IconMapPinCheck, tone: 'sea', title, detail: since(latest, now) };
}

/** Undefined where no position is known. */
function headlineOf(whereabouts: Now, skewMs: number, latest: Schemas['Visit'] | undefined): Headline | undefined {
  const { pause, dwell, visit, stay } = whereabouts;
  const now = Date.parse(whereabouts.time);
  if (pause && !pause.record)
    return {
      icon: IconPlayerPause,
      tone: 'amber',
      title: 'Paused',
      detail: 'Your position is not recorded, and no visit is detected.',
    };
  if (dwell) {
    const more = <Countdown dwell={dwell} skewMs={skewMs} />;
    return {
      icon: IconHourglassHigh,
      tone: 'sea',
      title: `Arriving at ${dwell.place.name}`,
      detail: since(dwell, now),
      more,
    };
  }
  if (!visit && stay) {
    const detail = [since({ ...stay, place: stay }, now), stay.venues.length > 0 && stay.town]
      .filter(Boolean)
      .join(' · ');
    return { icon: IconMapPin, tone: 'blue', title: titleOf(stay), detail };
  }
  if (!visit) return atVenue(latest, whereabouts, now) ?? awayFromPlaces(whereabouts, now);
  const lastFixAt = whereabouts.devices.find(({ followed }) => followed)?.lastFixAt;
  if (visit.inGap && lastFixAt) {
    const detail = `Last fix ${formatRelative(Date.parse(lastFixAt), now)}. The time since then is a gap.`;
    return { icon: IconAntennaBarsOff, tone: 'grey', title: `Last seen at ${visit.place.name}`, detail };
  }
  const more = visit.visitId === null && (
    <Text size="sm">No new check-in: it is within the cooldown or outside the hours, or you checked in by hand.</Text>
  );
  return { icon: IconMapPinCheck, tone: 'sea', title: `At ${visit.place.name}`, detail: since(visit, now), more };
}

interface StatusProps {
  now: Now;
  /** How far the server's clock is ahead of this one. */
  skewMs: number;
  onConfirmed: (visit: Confirmed) => void;
}

export function Status({ now, skewMs, onConfirmed }: StatusProps): ReactNode {
  const latest = useQuery(recentQuery).data?.[0];
  const isAsked = useQuery(questionsQuery).data?.some(({ place, leftAt }) => place.kind === 'venue' && leftAt === null);
  const shownStay = !now.dwell && !now.visit && now.stay;
  // An open question has the same choices.
  const stay = isAsked === false && shownStay;
  const places = useQuery(placesQuery).data;
  const senders = useQuery(sendersQuery).data;
  const { icon, tone, title, detail, more } = headlineOf(now, skewMs, latest) ?? noPosition(places, senders);
  return (
    <div className={classes.status}>
      <Group wrap="nowrap" gap="sm">
        <ToneIcon icon={icon} tone={tone} size={48} />
        <div className={classes.words}>
          <Text fz="lg" fw={650} lh={1.25} role="status">
            {title}
          </Text>
          <Text size="sm" c="dimmed">
            {detail}
          </Text>
        </div>
      </Group>
      {more}
      <Suspense>{stay && <StayChoices key={stay.id} {...{ stay, onConfirmed }} />}</Suspense>
      {shownStay && <Credits venues={[shownStay.venues[0]]} showsTowns={shownStay.town !== null} />}
    </div>
  );
}
