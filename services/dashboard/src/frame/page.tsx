import { Box, Group, Stack, Text, Title } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import type { ReactNode } from 'react';

const WIDTHS = { narrow: '52rem', wide: '80rem' };

interface PageProps {
  title: string;
  description?: ReactNode;
  /** Buttons, beside the title. */
  actions?: ReactNode;
  width?: keyof typeof WIDTHS;
  children?: ReactNode;
}

/** For a page that lays itself out, as one that fills `var(--page-height)` with a map does. It needs its own h1. */
export function usePageTitle(title: string): void {
  useDocumentTitle(`${title} · Sojourn`);
}

export function Page({ title, description, actions, width = 'narrow', children }: PageProps): ReactNode {
  usePageTitle(title);
  return (
    <Box maw={WIDTHS[width]} mx="auto" px={{ base: 'md', md: 'xl' }} py={{ base: 'lg', md: 'xl' }}>
      <Stack gap="lg">
        <div>
          <Group justify="space-between">
            <Title order={1}>{title}</Title>
            {actions && <Group gap="xs">{actions}</Group>}
          </Group>
          {description && (
            <Text c="dimmed" mt={4}>
              {description}
            </Text>
          )}
        </div>
        {children}
      </Stack>
    </Box>
  );
}
