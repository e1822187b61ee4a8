import { Box, Card, Group, Stack, Text, ThemeIcon, Title, UnstyledButton, VisuallyHidden } from '@mantine/core';
import { IconCheck, IconChevronDown, IconChevronUp } from '@tabler/icons-react';
import { type ReactNode, useEffect, useRef } from 'react';

interface StepProps {
  number: number;
  title: string;
  /** What it is for, or once done, what was done. */
  summary: string;
  isDone: boolean;
  isOpen: boolean;
  /** Set when the step opened because the previous one ended, which removed the focused element. */
  takesFocus: boolean;
  toggle: () => void;
  children: ReactNode;
}

export function Step({ number, title, summary, isDone, isOpen, takesFocus, toggle, children }: StepProps): ReactNode {
  const button = useRef<HTMLButtonElement>(null);
  const Chevron = isOpen ? IconChevronUp : IconChevronDown;
  useEffect(() => {
    if (takesFocus) button.current?.focus();
  }, [takesFocus]);
  return (
    <Card component="section" aria-label={title} p={0}>
      <Title order={2}>
        <UnstyledButton
          ref={button}
          w="100%"
          p="md"
          aria-expanded={isOpen}
          onClick={toggle}
          style={{ borderRadius: 'var(--mantine-radius-lg)', outlineOffset: -2 }}
        >
          <Group component="span" wrap="nowrap" gap="sm">
            <ThemeIcon
              component="span"
              size={34}
              radius="xl"
              flex="none"
              fw={650}
              variant={isDone ? 'filled' : 'light'}
            >
              {isDone ? <IconCheck size={20} aria-hidden /> : number}
            </ThemeIcon>
            <Box component="span" flex={1} miw={0}>
              <Text span display="block" fw={650} size="lg" lh={1.3}>
                {title}
                {isDone && <VisuallyHidden>, done</VisuallyHidden>}
              </Text>
              <Text span display="block" size="sm" fw={400} c="dimmed" lineClamp={2}>
                {summary}
              </Text>
            </Box>
            <Chevron size={18} aria-hidden style={{ flex: 'none' }} />
          </Group>
        </UnstyledButton>
      </Title>
      {isOpen && (
        <Stack px="md" pb="md">
          {children}
        </Stack>
      )}
    </Card>
  );
}
