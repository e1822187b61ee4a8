import { Badge, Group } from '@mantine/core';
import { localDate } from '@sojourn/core/time';
import { IconAlarm } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import { changedFields } from '../../api/changes.ts';
import { EXPECTATIONS_KEY } from '../../api/keys.ts';
import { useMe } from '../../api/session.ts';
import { formatDays } from '../../format/calendar.ts';
import { formatWeekdays } from '../../format/days.ts';
import { formatRecent } from '../../format/recent.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { ConfirmButton } from '../../ui/confirm.tsx';
import { DialogButton } from '../../ui/dialog.tsx';
import { Row } from '../../ui/panel.tsx';
import { listOf } from '../venues/words.ts';
import { changeExpectation, deleteExpectation, type Expectation } from './queries.ts';
import { ScheduleForm } from './schedule-form.tsx';

const refreshes = [EXPECTATIONS_KEY];

function Change({ expectation, close }: { expectation: Expectation; close: () => void }): ReactNode {
  const [opened] = useState(expectation);
  return (
    <ScheduleForm
      {...{ opened, close }}
      timeZone={opened.timeZone}
      isDaysOffOnly={!opened.mayManage}
      save={(schedule) => changeExpectation(opened, changedFields(opened, schedule))}
    />
  );
}

function Actions({ expectation, title }: { expectation: Expectation; title: string }): ReactNode {
  const { skipToday, nextAt, timeZone, running, mayManage } = expectation;
  const isDueToday = running && nextAt !== null && localDate(nextAt, timeZone) === localDate(Date.now(), timeZone);
  const [skip, edit] = [skipToday ? 'Undo the skip' : 'Skip today', mayManage ? 'Change' : 'Days off'];
  return (
    <Group gap="xs" w="100%" pl={{ xs: 50 }}>
      {(isDueToday || skipToday) && (
        <ActionButton
          size="xs"
          aria-label={`${skip}: ${title}`}
          run={() => changeExpectation(expectation, { skipToday: !skipToday })}
          refreshes={refreshes}
        >
          {skip}
        </ActionButton>
      )}
      <DialogButton size="xs" label={edit} aria-label={`${edit}: ${title}`} title={title}>
        {(close) => <Change {...{ expectation, close }} />}
      </DialogButton>
      {mayManage && (
        <ConfirmButton
          size="xs"
          label="Delete"
          aria-label={`Delete: ${title}`}
          title="Delete this expected arrival?"
          submit="Delete it"
          run={() => deleteExpectation(expectation)}
          refreshes={refreshes}
        >
          {title}. It raises no more alarms.
        </ConfirmButton>
      )}
    </Group>
  );
}

function stateOf({ running, nextAt, timeZone, group }: Expectation): string {
  if (!running)
    return group ? 'It runs only while the place is shared.' : 'It does not run while the place is private.';
  return nextAt ? `Next: ${formatRecent(nextAt, timeZone)}.` : 'No deadline is ahead.';
}

interface ExpectationRowProps {
  expectation: Expectation;
  /** The name of the person expected, where that can be somebody else. */
  person?: string;
  /** Who set it, and who would hear of it. */
  note?: string;
}

export function ExpectationRow({ expectation, person, note }: ExpectationRowProps): ReactNode {
  const { userId, placeName, by, days, daysOff, timeZone, skipToday, running, mayManage } = expectation;
  const isMine = userId === useMe().id;
  const title = `${isMine ? 'You' : person} at ${placeName} by ${by} ${formatWeekdays(days)}`;
  const today = localDate(Date.now(), timeZone);
  const off = listOf(daysOff.filter(({ to }) => to >= today).map(({ from, to }) => formatDays(from, to)));
  return (
    <Row
      icon={IconAlarm}
      title={title}
      badges={
        running ? skipToday && <Badge color="gray">Skipped today</Badge> : <Badge color="amber">Not running</Badge>
      }
      detail={[stateOf(expectation), off && `Off on ${off}.`, note].filter(Boolean).join(' ')}
    >
      {(isMine || mayManage) && <Actions {...{ expectation, title }} />}
    </Row>
  );
}
