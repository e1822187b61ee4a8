import { Box, Card, Group, Stack, Text, ThemeIcon, Title } from '@mantine/core';
import type { Icon } from '@tabler/icons-react';
import { type ReactNode, useId } from 'react';
import classes from './panel.module.css';

interface PanelProps {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

/** One titled card of a page. */
export function Panel({ title, description, actions, children }: PanelProps): ReactNode {
  const id = useId();
  return (
    <Card component="section" aria-labelledby={id}>
      <Stack>
        <Group justify="space-between" gap="sm">
          <Box flex={description ? '1 1 18rem' : '1 1 auto'} miw={0}>
            <Title order={2} id={id}>
              {title}
            </Title>
            {description && (
              <Text c="dimmed" size="sm" mt={2}>
                {description}
              </Text>
            )}
          </Box>
          {actions && <Group gap="xs">{actions}</Group>}
        </Group>
        {children}
      </Stack>
    </Card>
  );
}

export function Rows({ children }: { children: ReactNode }): ReactNode {
  return <ul className={classes.rows}>{children}</ul>;
}

interface RowProps {
  icon: Icon;
  title: ReactNode;
  badges?: ReactNode;
  detail?: ReactNode;
  /** Its buttons. */
  children?: ReactNode;
}

/** One thing in `Rows`. Unlike a table's row, it fits a phone. */
export function Row({ icon: Picture, title, badges, detail, children }: RowProps): ReactNode {
  return (
    <Group component="li" gap="sm">
      <ThemeIcon variant="light" size={38} radius="xl" flex="none" visibleFrom="xs">
        <Picture size={20} stroke={1.7} aria-hidden />
      </ThemeIcon>
      <Box flex="1 1 6rem" miw={0}>
        <Group gap="0 0.5rem">
          <Text fw={550} maw="100%">
            {title}
          </Text>
          {badges}
        </Group>
        <Text c="dimmed" size="sm">
          {detail}
        </Text>
      </Box>
      {children}
    </Group>
  );
}
