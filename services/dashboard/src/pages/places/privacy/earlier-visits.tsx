import { Checkbox, Stack } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { api, body } from '../../../api/client.ts';
import { DELIVERIES_KEY, NOW_KEY, VISITS_KEY } from '../../../api/keys.ts';
import { queryClient } from '../../../api/query-client.ts';
import { formatCount } from '../../../format/amounts.ts';
import type { Fields } from '../../../ui/form.tsx';
import { Notice } from '../../../ui/notice.tsx';
import { notify } from '../../../ui/notify.ts';

/** For the form of places that are private, or about to be. Once it has saved them, it calls `eraseIfAsked`. */
export function EarlierVisits({ ids }: { ids: string[] }): ReactNode {
  const [erases, setErases] = useState(false);
  const { data, isPending } = useQuery({
    queryKey: [...VISITS_KEY, 'count', ids],
    queryFn: () => body(api.POST('/api/v1/places/count-visits', { body: { ids } })),
    gcTime: 0,
  });
  if (isPending || data?.visits === 0) return null;
  return (
    <Notice title={erases ? 'Earlier check-ins will be erased' : 'Earlier check-ins stay on Timeline'}>
      <Stack gap="xs">
        <Checkbox
          name="erase"
          label={`Erase ${data ? formatCount(data.visits, 'visit') : 'the visits'} for good`}
          description="Only the times are kept, so that no import brings a visit back."
          checked={erases}
          onChange={({ currentTarget }) => setErases(currentTarget.checked)}
        />
        {erases && <Checkbox name="undo" label="Also take down what was posted, where that is possible" />}
      </Stack>
    </Notice>
  );
}

export async function eraseIfAsked(ids: string[], { optional }: Fields): Promise<void> {
  if (!optional('erase')) return;
  const undo = optional('undo') !== undefined;
  const { visitsDeleted } = await body(api.POST('/api/v1/places/erase-visits', { body: { ids, undo } }));
  for (const queryKey of [VISITS_KEY, DELIVERIES_KEY, NOW_KEY]) void queryClient.resetQueries({ queryKey });
  notify(`Erased ${formatCount(visitsDeleted, 'visit')}.`);
}
