import { MINUTE } from '@sojourn/core/time';
import { IconTargetArrow } from '@tabler/icons-react';
import { type UseInfiniteQueryResult, useInfiniteQuery } from '@tanstack/react-query';
import { type ReactNode, useMemo, useState } from 'react';
import { api, body } from '../../api/client.ts';
import { PLACES_KEY } from '../../api/keys.ts';
import { pagedOptions } from '../../api/paged.ts';
import { Empty, Loaded, ShowMore } from '../../ui/states.tsx';
import { type NearMiss, NearMissCard } from './card.tsx';
import type { Scene } from './map.tsx';
import classes from './near-misses.module.css';

const PAGE_SIZE = 25;
/** Fixes from this long before and after a stay are drawn too, to show the approach and the departure. */
const APPROACH_MS = 5 * MINUTE;

interface Recent {
  query: UseInfiniteQueryResult<NearMiss[]>;
  scene: Scene | undefined;
  show(id: string): void;
}

export function useRecent(): Recent {
  const [shownId, show] = useState<string>();
  const query = useInfiniteQuery(
    pagedOptions([...PLACES_KEY, 'near-misses'], (cursor, signal) =>
      body(api.GET('/api/v1/near-misses', { params: { query: { limit: PAGE_SIZE, cursor } }, signal })),
    ),
  );
  const shown = query.data?.find(({ id }) => id === shownId) ?? query.data?.[0];
  const scene = useMemo(
    () =>
      shown && {
        place: shown.place,
        from: new Date(Date.parse(shown.from) - APPROACH_MS).toISOString(),
        to: new Date(Date.parse(shown.to) + APPROACH_MS).toISOString(),
        nearMisses: [shown],
      },
    [shown],
  );
  return { query, scene, show };
}

export function RecentNearMisses({ query, scene, show }: Recent): ReactNode {
  if (query.data?.length === 0) {
    return (
      <Empty icon={IconTargetArrow} title="No near misses">
        A stay that almost became a check-in shows up here, with the change that would have caught it.
      </Empty>
    );
  }
  return (
    <Loaded query={query}>
      {(nearMisses) => (
        <>
          <ul className={classes.cards} aria-label="Near misses">
            {nearMisses.map((nearMiss) => (
              <NearMissCard
                key={nearMiss.id}
                nearMiss={nearMiss}
                isShown={nearMiss.id === scene?.nearMisses[0]?.id}
                show={() => show(nearMiss.id)}
              />
            ))}
          </ul>
          <ShowMore query={query} label="Show earlier ones" />
        </>
      )}
    </Loaded>
  );
}
