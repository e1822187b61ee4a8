import { Button, Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { api, body } from '../../api/client.ts';
import { VISITS_KEY } from '../../api/keys.ts';
import { formatStay } from '../../format/amounts.ts';
import { formatDateTime } from '../../format/time.ts';
import { useAction } from '../../ui/action.ts';
import { Notice } from '../../ui/notice.tsx';
import type { Visit } from './queries.ts';

function Gap({ visit: { id, place }, gap }: { visit: Visit; gap: Visit['gaps'][number] }): ReactNode {
  const { from, to, filled } = gap;
  const action = useAction(
    () => body(api.PATCH('/api/v1/checkins/{id}/gaps', { params: { path: { id } }, body: { from, filled: !filled } })),
    { refreshes: [VISITS_KEY] },
  );
  const length = formatStay((Date.parse(to) - Date.parse(from)) / 1000);
  return (
    <div>
      <Group justify="space-between" wrap="nowrap" gap="xs">
        <Text size="sm" role="status">
          A gap of {length}, {filled ? 'counted as time here' : 'not counted'}
          <Text span display="block" size="xs" c="dimmed">
            From {formatDateTime(from, place.timeZone)}
          </Text>
        </Text>
        <Button variant="default" size="xs" flex="none" loading={action.isPending} onClick={() => action.mutate()}>
          {filled ? 'Leave it out' : 'I was here'}
        </Button>
      </Group>
      {action.error && <Notice tone="warning">{action.error.message}</Notice>}
    </div>
  );
}

/** The times at which nothing shows that the user was there, each to be counted or left out with one tap. */
export function Gaps({ visit }: { visit: Visit }): ReactNode {
  return (
    <Stack gap="xs">
      {visit.gaps.map((gap) => (
        <Gap key={gap.from} {...{ visit, gap }} />
      ))}
    </Stack>
  );
}
