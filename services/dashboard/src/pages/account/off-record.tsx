import { Button } from '@mantine/core';
import { IconEraser, IconPlayerPause } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { api, body, type Schemas } from '../../api/client.ts';
import { formatDate, formatTime } from '../../format/time.ts';
import { ConfirmButton } from '../../ui/confirm.tsx';
import { Panel, Row, Rows } from '../../ui/panel.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';

export const OFF_RECORD_KEY = ['off-record'];
const SHOWN_AT_FIRST = 5;
const MORE_AT_ONCE = 100;

function spanOf({ from, to }: Schemas['OffRecordTime']): string {
  const [firstDay, lastDay] = [formatDate(from), formatDate(to)];
  return `${firstDay}, ${formatTime(from)} to ${lastDay === firstDay ? '' : `${lastDay}, `}${formatTime(to)}`;
}

function OffRecordRow(time: Schemas['OffRecordTime']): ReactNode {
  const { id, kind } = time;
  const isErasure = kind === 'erasure';
  return (
    <Row
      icon={isErasure ? IconEraser : IconPlayerPause}
      title={isErasure ? 'Erased' : 'Paused without recording'}
      detail={spanOf(time)}
    >
      <ConfirmButton
        label="Lift"
        aria-label={`Lift ${spanOf(time)}`}
        size="xs"
        title={`Lift this ${kind}?`}
        submit={`Lift ${kind}`}
        run={() => body(api.DELETE('/api/v1/history/off-record/{id}', { params: { path: { id } } }))}
        refreshes={[OFF_RECORD_KEY]}
      >
        Nothing comes back by itself. A file that you import, or a phone that uploads this time, can then record it.{' '}
        {isErasure
          ? 'Check-ins from such an upload go to destinations that take late ones.'
          : 'Nothing from it is ever sent to a destination.'}
      </ConfirmButton>
    </Row>
  );
}

export function OffRecord(): ReactNode {
  const query = useQuery({ queryKey: OFF_RECORD_KEY, queryFn: () => body(api.GET('/api/v1/history/off-record')) });
  const [shown, setShown] = useState(SHOWN_AT_FIRST);
  return (
    <Panel title="Off the record" description="No import or late upload records these times, unless you lift them.">
      <Loaded query={query}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty icon={IconEraser} title="No times yet">
              Erasures show here, and so do pauses without recording once they are over.
            </Empty>
          ) : (
            <>
              <Rows>
                {items.slice(0, shown).map((time) => (
                  <OffRecordRow key={time.id} {...time} />
                ))}
              </Rows>
              {items.length > shown && (
                <Button variant="default" mr="auto" onClick={() => setShown(shown + MORE_AT_ONCE)}>
                  Show earlier ones
                </Button>
              )}
            </>
          )
        }
      </Loaded>
    </Panel>
  );
}
