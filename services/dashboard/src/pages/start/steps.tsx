import { Button, Group, Progress, Stack, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { Step } from './step.tsx';

const MAX_NAMES = 3;

function firstNames(made: { name: string }[]): string {
  const names = made.slice(0, MAX_NAMES).map(({ name }) => name);
  const others = made.length - names.length;
  return `${names.join(', ')}${others > 0 ? ` and ${others.toLocaleString()} more` : ''}`;
}

export interface StepPlan {
  title: string;
  purpose: string;
  /** What the user has made in this step, and that works. */
  made: { name: string }[];
  /** Why something that they have made does not count yet. */
  unfinished?: string;
  content: ReactNode;
}

export function Onward({ isDone, next }: { isDone: boolean; next: () => void }): ReactNode {
  return (
    <Button variant={isDone ? 'filled' : 'default'} onClick={next}>
      {isDone ? 'Continue' : 'Skip for now'}
    </Button>
  );
}

/** Opens at the first step that is not done. `next` goes on to the following one. */
export function Steps({ plan }: { plan: (next: () => void) => StepPlan[] }): ReactNode {
  const [open, setOpen] = useState(() => ({
    index: plan(() => {}).findIndex(({ made }) => made.length === 0),
    takesFocus: false,
  }));
  const steps = plan(() => setOpen({ index: open.index + 1, takesFocus: true }));
  const done = steps.filter(({ made }) => made.length > 0).length;
  return (
    <Stack gap="sm">
      <Group gap="sm" mb={4}>
        <Progress flex={1} value={(100 * done) / steps.length} aria-label="Steps done" transitionDuration={400} />
        <Text size="sm" c="dimmed">
          {done === steps.length ? 'You are all set' : `${done} of ${steps.length} done`}
        </Text>
      </Group>
      {steps.map(({ title, purpose, made, unfinished, content }, index) => (
        <Step
          key={title}
          number={index + 1}
          title={title}
          summary={firstNames(made) || unfinished || purpose}
          isDone={made.length > 0}
          isOpen={index === open.index}
          takesFocus={index === open.index && open.takesFocus}
          toggle={() => setOpen({ index: index === open.index ? -1 : index, takesFocus: false })}
        >
          {content}
        </Step>
      ))}
    </Stack>
  );
}
