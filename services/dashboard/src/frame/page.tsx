import { Anchor, Box, Group, Stack, Text, Title } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { IconArrowLeft } from '@tabler/icons-react';
import { type ReactNode, useEffect } from 'react';
import { Link } from 'wouter';

const WIDTHS = { narrow: '52rem', wide: '80rem' };

interface PageProps {
  title: string;
  description?: ReactNode;
  /** Buttons, beside the title. */
  actions?: ReactNode;
  /** The page that this one lies beneath. */
  back?: { href: string; label: string };
  width?: keyof typeof WIDTHS;
  children?: ReactNode;
}

/** For a page that lays itself out, as one that fills `var(--page-height)` with a map does. It needs its own h1. */
export function usePageTitle(title: string): void {
  useDocumentTitle(`${title} · Sojourn`);
}

/** Moves the focus to the page, for when the focused element has been removed. */
export function focusPage(): void {
  document.getElementById('main')?.focus({ preventScroll: true });
}

/** For a page within a section: it starts at the top and takes the focus, as a newly loaded one would. */
export function useFreshPage(): void {
  useEffect(() => {
    scrollTo(0, 0);
    focusPage();
  }, []);
}

export function Page({ title, description, actions, back, width = 'narrow', children }: PageProps): ReactNode {
  usePageTitle(title);
  return (
    <Box maw={WIDTHS[width]} mx="auto" px={{ base: 'md', md: 'xl' }} py={{ base: 'lg', md: 'xl' }}>
      <Stack gap="lg">
        <div>
          {back && (
            <Anchor
              component={Link}
              href={back.href}
              size="sm"
              underline="hover"
              display="inline-block"
              mb={6}
              data-screen-only
            >
              <IconArrowLeft size={16} aria-hidden style={{ verticalAlign: '-0.2em' }} /> {back.label}
            </Anchor>
          )}
          <Group justify="space-between">
            <Title order={1} maw="100%">
              {title}
            </Title>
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
