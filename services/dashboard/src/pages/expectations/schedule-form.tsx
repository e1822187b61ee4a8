import { ActionIcon, Button, Group, Input, Stack, TextInput } from '@mantine/core';
import { WEEKDAYS } from '@sojourn/core/geo';
import { IconPlus, IconX } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import { DESTINATIONS_KEY, EXPECTATIONS_KEY } from '../../api/keys.ts';
import { useAction } from '../../ui/action.ts';
import { DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import { DaysField } from '../places/rule-fields.tsx';
import type { Schedule } from './queries.ts';

type Ranges = Schedule['daysOff'];

const SCHOOL_DAYS: Schedule = { by: '09:00', days: WEEKDAYS.slice(0, 5), daysOff: [] };
/** Two fit side by side on a phone. */
const DATE = { type: 'date', required: true, flex: 1, miw: 0, styles: { input: { paddingInline: 6 } } };

function DaysOff({ value, onChange }: { value: Ranges; onChange: (value: Ranges) => void }): ReactNode {
  return (
    <Stack gap="xs">
      {value.map(({ from, to }, index) => (
        <Group key={index} gap={6} wrap="nowrap" align="flex-end">
          <TextInput
            {...DATE}
            label="First day off"
            value={from}
            onChange={({ target }) =>
              onChange(value.with(index, { from: target.value, to: to === from ? target.value : to }))
            }
          />
          <TextInput
            {...DATE}
            label="Last day off"
            min={from}
            value={to}
            onChange={({ target }) => onChange(value.with(index, { from, to: target.value }))}
          />
          <ActionIcon
            variant="subtle"
            color="gray"
            mb={4}
            aria-label="Remove these days off"
            onClick={() => onChange(value.toSpliced(index, 1))}
          >
            <IconX size={16} aria-hidden />
          </ActionIcon>
        </Group>
      ))}
      <Button
        variant="subtle"
        size="xs"
        leftSection={<IconPlus size={14} aria-hidden />}
        onClick={() => onChange([...value, { from: '', to: '' }])}
      >
        Add days off
      </Button>
    </Stack>
  );
}

interface ScheduleFormProps {
  opened?: Schedule;
  timeZone: string | undefined;
  /** For the person expected, where somebody else set it. */
  isDaysOffOnly?: boolean;
  save: (schedule: Schedule) => Promise<unknown>;
  close: () => void;
  /** Shown above the schedule. */
  children?: ReactNode;
}

export function ScheduleForm({
  opened = SCHOOL_DAYS,
  timeZone,
  isDaysOffOnly,
  save,
  close,
  children,
}: ScheduleFormProps): ReactNode {
  const [by, setBy] = useState(opened.by);
  const [days, setDays] = useState(opened.days);
  const [daysOff, setDaysOff] = useState(opened.daysOff);
  // Setting one also follows the person there.
  const refreshes = [EXPECTATIONS_KEY, DESTINATIONS_KEY];
  const action = useAction((_: Fields) => save({ by, days, daysOff }), { refreshes, onDone: close });
  return (
    <DialogForm action={action} submit="Save" close={close}>
      {children}
      {!isDaysOffOnly && (
        <>
          <TextInput
            type="time"
            label="By"
            description={timeZone && `In ${timeZone}, the place’s time zone.`}
            required
            value={by}
            onChange={({ target }) => setBy(target.value)}
            {...action.field('by')}
          />
          <Input.Wrapper label="On" labelElement="div">
            <DaysField value={days} onChange={setDays} />
          </Input.Wrapper>
        </>
      )}
      <DaysOff value={daysOff} onChange={setDaysOff} />
    </DialogForm>
  );
}
