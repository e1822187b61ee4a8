import { Button, Group, Stack } from '@mantine/core';
import { IconHelp } from '@tabler/icons-react';
import { skipToken, type UseQueryResult, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { Link, useSearchParams } from 'wouter';
import { changedFields } from '../../api/changes.ts';
import { ApiError, api, body } from '../../api/client.ts';
import { PLACES_KEY } from '../../api/keys.ts';
import { queryClient } from '../../api/query-client.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import type { Place } from '../places/modes.ts';
import { PlaceSelect } from '../places/place-select.tsx';
import { TakeoverNote } from '../places/takeover-note.tsx';
import { type NearMiss, offersNewGround, remedyOf } from './card.tsx';
import type { Scene } from './map.tsx';
import classes from './near-misses.module.css';
import { type DayChoice, DayField, Story, useDay } from './story.tsx';

const NONE: never[] = [];

interface WhyNotInputs extends DayChoice {
  scene: Scene | undefined;
  placeId: string | null;
  setPlaceId(id: string | null): void;
  answer: UseQueryResult<{ sentences: string[]; nearMisses: NearMiss[] }>;
}

/** A link may name the `place` and the `day`. */
export function useWhyNotInputs(places: Place[] | undefined): WhyNotInputs {
  const [linked] = useSearchParams();
  const [placeId, setPlaceId] = useState(linked.get('place'));
  const place = places?.find(({ id }) => id === placeId);
  const { day, today, setDay, period, refetchInterval } = useDay(place?.timeZone, linked.get('day'));
  const params = place && period && { path: { id: place.id }, query: period };
  const answer = useQuery({
    queryKey: [...PLACES_KEY, 'why-not', params],
    queryFn: params ? () => body(api.GET('/api/v1/places/{id}/why-not', { params })) : skipToken,
    refetchInterval,
  });
  const scene = place && params && { place, ...params.query, nearMisses: answer.data?.nearMisses ?? NONE };
  return { scene, placeId, setPlaceId, day, today, setDay, answer };
}

/** The change was worked out for the place as it was then, and could undo or uncover what has been changed since. */
async function applyChange(place: Place, change: NonNullable<NearMiss['change']>): Promise<void> {
  const params = { path: { id: place.id } };
  const current = await body(api.GET('/api/v1/places/{id}', { params }));
  if (Object.keys(changedFields(place, current)).length > 0) {
    void queryClient.invalidateQueries({ queryKey: PLACES_KEY });
    throw new ApiError(409, { message: `${place.name} was changed elsewhere. Look at the answer again.` });
  }
  await body(api.PATCH('/api/v1/places/{id}', { params, body: change }));
}

/** These near misses were found under the place's current rules, so their suggested changes can be applied directly. */
function Remedies({ nearMisses }: { nearMisses: NearMiss[] }): ReactNode {
  const byRemedy = new Map(nearMisses.filter(({ change }) => change).map((nearMiss) => [remedyOf(nearMiss), nearMiss]));
  return [...byRemedy].map(
    ([remedy, { place, change, applied }]) =>
      change &&
      !applied && (
        <ActionButton
          key={remedy}
          variant="filled"
          className={classes.remedy}
          run={() => applyChange(place, change)}
          refreshes={[PLACES_KEY]}
          says={`Changed ${place.name}.`}
        >
          {remedy}
        </ActionButton>
      ),
  );
}

export function WhyNot({ places, ...asking }: WhyNotInputs & { places: Place[] }): ReactNode {
  const { scene, placeId, setPlaceId, day, today, setDay, answer } = asking;
  return (
    <Stack>
      <Group gap="sm" wrap="nowrap" grow preventGrowOverflow={false}>
        <PlaceSelect places={places} value={placeId} onChange={setPlaceId} />
        <DayField {...{ day, today, setDay }} />
      </Group>
      {scene ? (
        <Loaded query={answer}>
          {({ sentences, nearMisses }) => (
            <>
              <Story sentences={sentences} />
              {!scene.place.group && nearMisses.some(offersNewGround) && <TakeoverNote />}
              <Group gap="xs">
                {!scene.place.group && <Remedies nearMisses={nearMisses} />}
                <Button component={Link} href={`/places/${placeId}`} variant="default">
                  Edit place
                </Button>
              </Group>
            </>
          )}
        </Loaded>
      ) : (
        <Empty icon={IconHelp} title="Choose a place and a day">
          Sojourn goes through that day’s fixes again, and says what it saw and what it decided.
        </Empty>
      )}
    </Stack>
  );
}
