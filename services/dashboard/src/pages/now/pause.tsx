import { Button, Group, Stack, Switch, Text } from '@mantine/core';
import { HOUR } from '@sojourn/core/time';
import type { ReactNode } from 'react';
import { api, body, type Schemas } from '../../api/client.ts';
import { formatDateTime } from '../../format/time.ts';
import { useAction } from '../../ui/action.ts';
import { notifyFailure } from '../../ui/notify.ts';
import classes from './now.module.css';
import { nowQuery } from './queries.ts';

type Pause = Schemas['Pause'];
type PauseRequest = Pick<Pause, 'until' | 'record'> | null;

const LENGTHS = { '1 hour': 1, '8 hours': 8, '1 day': 24, '1 week': 168 };

/** The pause, updated optimistically, and a function that changes it. */
function usePause(pause: Pause | null): [PauseRequest, (wanted: PauseRequest) => void] {
  const { mutate, isPending, variables } = useAction(
    async (wanted: PauseRequest) => {
      await (wanted ? body(api.PUT('/api/v1/pause', { body: wanted })) : body(api.DELETE('/api/v1/pause')));
    },
    { refreshes: [nowQuery.queryKey] },
  );
  return [isPending ? variables : pause, (wanted) => mutate(wanted, { onError: notifyFailure })];
}

export function PauseSwitch({ pause }: { pause: Pause | null }): ReactNode {
  const [shown, set] = usePause(pause);
  return (
    <Switch
      label="Pause"
      labelPosition="left"
      size="md"
      checked={shown !== null}
      onChange={() => set(shown ? null : { until: null, record: false })}
    />
  );
}

export function PauseOptions({ pause }: { pause: Pause }): ReactNode {
  const [shown, set] = usePause(pause);
  const { until, record } = shown ?? pause;
  return (
    <Stack gap="xs" className={classes.notice}>
      <Text size="sm" fw={600}>
        Check-ins are paused until {until ? formatDateTime(until) : 'you resume'}
      </Text>
      <Group gap={6} role="group" aria-label="Resume in">
        <Text size="sm">Resume in</Text>
        {Object.entries(LENGTHS).map(([label, hours]) => (
          <Button
            key={label}
            size="compact-xs"
            h={26}
            variant="default"
            onClick={() => set({ record, until: new Date(Date.now() + hours * HOUR).toISOString() })}
          >
            {label}
          </Button>
        ))}
      </Group>
      <Switch label="Keep recording, for me alone" checked={record} onChange={() => set({ until, record: !record })} />
    </Stack>
  );
}
