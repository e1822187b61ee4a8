import {
  ActionIcon,
  Button,
  Card,
  Group,
  Input,
  SegmentedControl,
  Stack,
  Switch,
  Text,
  TextInput,
} from '@mantine/core';
import { PLACE_LIMITS, WEEKDAYS } from '@sojourn/core/geo';
import { IconPlus, IconX } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { Unit } from '../../format/read-number.ts';
import { NumberField } from '../../ui/number-field.tsx';
import { MODES, type Place } from './modes.ts';
import classes from './places.module.css';

type Window = NonNullable<Place['hours']>[number];

interface FieldProps<Value> {
  value: Value;
  onChange: (value: Value) => void;
}

const METRES: Unit = { one: 'm', many: 'm', size: 1 };
const MINUTES: Unit = { one: 'minute', many: 'minutes', size: 60 };
const TIME_UNITS: [Unit, ...Unit[]] = [
  { one: 'second', many: 'seconds', size: 1 },
  MINUTES,
  { one: 'hour', many: 'hours', size: 3600 },
  { one: 'day', many: 'days', size: 86_400 },
];
const WORKING_WEEK: Window = { days: WEEKDAYS.slice(0, 5), from: '09:00', to: '17:00' };
const DURATIONS = {
  dwell: { label: 'Dwell', description: 'How long to stay first' },
  cooldown: { label: 'Cooldown', description: 'Before it checks in again' },
};

/** `isShared` is for a member's copy of a group's place. */
export function ModeField({
  value,
  onChange,
  isShared,
}: FieldProps<Place['mode']> & { isShared?: boolean }): ReactNode {
  const modes = Object.entries(MODES).filter(([mode]) => !isShared || mode !== 'private');
  const meaning = isShared
    ? 'This is for your own timeline and destinations. The group is told whichever you choose.'
    : MODES[value].meaning;
  return (
    <Input.Wrapper label="On arrival" labelElement="div" description={meaning}>
      <SegmentedControl
        aria-label="On arrival"
        fullWidth
        styles={{ label: { paddingInline: 2, whiteSpace: 'normal' } }}
        mb={6}
        data={modes.map(([mode, { label }]) => ({ value: mode, label }))}
        value={value}
        onChange={(mode) => onChange(mode as Place['mode'])}
      />
    </Input.Wrapper>
  );
}

type DurationProps = FieldProps<number> & { name: keyof typeof DURATIONS; error: string | undefined };

/** Seconds, typed in whichever unit suits. */
export function DurationField(props: DurationProps): ReactNode {
  const { name } = props;
  return (
    <NumberField {...props} {...DURATIONS[name]} units={TIME_UNITS} usualUnit={MINUTES} limits={PLACE_LIMITS[name]} />
  );
}

export function RadiusField(props: FieldProps<number> & { description?: string; children?: ReactNode }): ReactNode {
  return (
    <NumberField
      {...props}
      label="Radius"
      name="radius"
      units={[METRES]}
      limits={{ ...PLACE_LIMITS.radius, decimals: 2 }}
    />
  );
}

/** At least one day stays chosen. */
export function DaysField({ value, onChange }: FieldProps<Window['days']>): ReactNode {
  return (
    <div className={classes.days}>
      {WEEKDAYS.map((day) => (
        <button
          type="button"
          key={day}
          aria-pressed={value.includes(day)}
          onClick={() => {
            const toggled = WEEKDAYS.filter((each) => value.includes(each) !== (each === day));
            if (toggled.length > 0) onChange(toggled);
          }}
        >
          {day}
        </button>
      ))}
    </div>
  );
}

function WindowFields({ value, onChange, onRemove }: FieldProps<Window> & { onRemove: () => void }): ReactNode {
  const clock = (end: 'from' | 'to', label: string): ReactNode => (
    <TextInput
      type="time"
      aria-label={label}
      required
      flex={1}
      value={value[end]}
      onChange={({ currentTarget }) => onChange({ ...value, [end]: currentTarget.value })}
    />
  );
  return (
    <Card p="xs" radius="md">
      <DaysField value={value.days} onChange={(days) => onChange({ ...value, days })} />
      <Group gap="xs" wrap="nowrap" mt="xs">
        {clock('from', 'From')}
        <Text size="sm">to</Text>
        {clock('to', 'To')}
        <ActionIcon variant="subtle" color="gray" size="lg" aria-label="Remove these hours" onClick={onRemove}>
          <IconX size={16} aria-hidden />
        </ActionIcon>
      </Group>
      {value.to <= value.from && (
        <Text size="xs" c="dimmed" mt={6}>
          Ends on the next day.
        </Text>
      )}
    </Card>
  );
}

/** Null means at any time. */
export function HoursField({ value, onChange }: FieldProps<Window[] | null>): ReactNode {
  return (
    <Stack gap="xs">
      <Switch
        label="Only arrivals at certain hours"
        checked={value !== null}
        onChange={() => onChange(value ? null : [WORKING_WEEK])}
      />
      {value?.map((window, index) => (
        <WindowFields
          key={index}
          value={window}
          onChange={(changed) => onChange(value.with(index, changed))}
          onRemove={() => onChange(value.length > 1 ? value.toSpliced(index, 1) : null)}
        />
      ))}
      {value && (
        <Button
          variant="subtle"
          size="xs"
          leftSection={<IconPlus size={14} aria-hidden />}
          onClick={() => onChange([...value, { ...WORKING_WEEK, days: ['sat', 'sun'] }])}
        >
          Add hours
        </Button>
      )}
    </Stack>
  );
}
