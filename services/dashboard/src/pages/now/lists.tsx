import { Anchor, Button, Group, Text } from '@mantine/core';
import { type Icon, IconCheck, IconCloudDownload, IconDeviceMobile } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { lazy, type ReactNode, Suspense, useEffect, useState } from 'react';
import { Link } from 'wouter';
import type { Schemas } from '../../api/client.ts';
import { formatDistance, formatStay } from '../../format/amounts.ts';
import { formatRecent } from '../../format/recent.ts';
import { formatRelative } from '../../format/time.ts';
import { Section } from '../../map/map-page.tsx';
import { ToneIcon } from '../../map/tone-icon.tsx';
import type { Tone } from '../../map/types.ts';
import { Loaded } from '../../ui/states.tsx';
import { timelineLink } from '../timeline/link.ts';
import { Credits } from '../venues/credits.tsx';
import classes from './now.module.css';
import { recentQuery, sendersQuery } from './queries.ts';

const CheckInByHand = lazy(() => import('./check-in.tsx'));

const NEEDS_ATTENTION = ['asking', 'unknown', 'failed', 'reconnect'];

interface LineProps {
  icon: Icon;
  tone: Tone;
  title: string;
  detail: (string | false | null | undefined)[];
  aside?: ReactNode;
}

function Line({ icon, tone, title, detail, aside }: LineProps): ReactNode {
  return (
    <Group wrap="nowrap" gap="sm">
      <ToneIcon icon={icon} tone={tone} />
      <div className={classes.words}>
        <Text fw={550} lh={1.35} truncate>
          {title}
        </Text>
        <Text fz="0.82rem" lh={1.35} c="dimmed">
          {detail.filter(Boolean).join(' · ')}
        </Text>
      </div>
      <Text size="xs" c="dimmed" flex="none">
        {aside}
      </Text>
    </Group>
  );
}

function CheckinLine({
  id,
  place,
  arrivedAt,
  leftAt,
  spent,
  number,
  logOnly,
  automatic,
  deliveries,
}: Schemas['Visit']): ReactNode {
  const isStuck = deliveries.some(({ state }) => NEEDS_ATTENTION.includes(state));
  const label = number === null ? 'Trial' : `#${number}`;
  const attention = (
    <Anchor component={Link} href={timelineLink({ id, place, arrivedAt })} inherit>
      Not delivered
    </Anchor>
  );
  return (
    <Line
      icon={IconCheck}
      tone={isStuck ? 'amber' : 'sea'}
      title={place.name}
      detail={[
        formatRecent(arrivedAt, place.timeZone),
        leftAt !== null && formatStay(spent),
        logOnly && 'logged only',
        automatic && 'a guess',
      ]}
      aside={isStuck ? attention : label}
    />
  );
}

export function RecentCheckins({ now, hasPlaces }: { now: Schemas['Now']; hasPlaces: boolean }): ReactNode {
  const recent = useQuery(recentQuery);
  const { refetch, data: [latest] = [] } = recent;
  const isBehind = now.lastNumber > (latest?.number ?? 0) && now.lastNumber;
  useEffect(() => {
    if (isBehind) void refetch({ cancelRefetch: false });
  }, [isBehind, refetch]);
  // Undefined until first opened, so that the dialog's script is not part of the first page load.
  const [opened, setOpened] = useState<boolean>();
  const byHand = (
    <Button variant="subtle" size="compact-sm" mr={-8} onClick={() => setOpened(true)}>
      Check in by hand
    </Button>
  );
  return (
    <Section title="Latest check-ins" action={hasPlaces && byHand}>
      <Loaded query={recent}>
        {(visits) =>
          visits.length === 0 ? (
            <Text size="sm" c="dimmed">
              None yet.{hasPlaces && now.devices.length > 0 && !now.pause && ' Stay a while at one of your places.'}
            </Text>
          ) : (
            visits.map((visit) => <CheckinLine key={visit.id} {...visit} />)
          )
        }
      </Loaded>
      <Credits venues={recent.data?.map(({ place }) => place) ?? []} />
      <Suspense>
        {opened !== undefined && <CheckInByHand {...{ now, opened }} close={() => setOpened(false)} />}
      </Suspense>
    </Section>
  );
}

export function Devices({ now }: { now: Schemas['Now'] }): ReactNode {
  const senders = useQuery(sendersQuery);
  const time = Date.parse(now.time);
  const link = (
    <Button component={Link} href="/devices" variant="subtle" size="compact-sm" mr={-8}>
      {senders.data?.length === 0 ? 'Pair a phone' : 'Manage'}
    </Button>
  );
  return (
    <Section title="Devices" action={link}>
      <Loaded query={senders}>
        {(all) =>
          all.length === 0 ? (
            <Text size="sm" c="dimmed">
              Nothing is sending your position yet.
            </Text>
          ) : (
            all.map(({ id, name, isPolled, ...sender }) => {
              const {
                lastFixAt = sender.lastFixAt,
                position,
                followed,
              } = now.devices.find((each) => each.id === id) ?? {};
              const heard = lastFixAt && `Last fix ${formatRelative(Math.min(time, Date.parse(lastFixAt)), time)}`;
              return (
                <Line
                  key={id}
                  icon={isPolled ? IconCloudDownload : IconDeviceMobile}
                  tone={followed ? 'blue' : 'grey'}
                  title={name}
                  detail={[heard ?? 'No fix yet', position && `within ${formatDistance(position.accuracy)}`]}
                  aside={followed && all.length > 1 && 'With you'}
                />
              );
            })
          )
        }
      </Loaded>
    </Section>
  );
}
