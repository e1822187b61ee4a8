import { Card, Divider, Stack, Text, Title } from '@mantine/core';
import type { ReactNode } from 'react';
import { useInstallation } from '../../api/session.ts';
import { Logo } from '../../frame/logo.tsx';
import { usePageTitle } from '../../frame/page.tsx';
import { ProviderButton } from '../../ui/provider.tsx';
import classes from './entry.module.css';

export function EntryCard({
  title,
  lead,
  children,
}: {
  title: string;
  lead?: ReactNode;
  children: ReactNode;
}): ReactNode {
  usePageTitle(title);
  return (
    <main className={classes.ground}>
      <Logo size={48} />
      <Card w="100%" maw="26rem" p={{ base: 'lg', xs: 'xl' }} shadow="md">
        <Stack>
          <div>
            <Title order={1} fz="1.4rem">
              {title}
            </Title>
            {lead && (
              <Text c="dimmed" size="sm" mt={6}>
                {lead}
              </Text>
            )}
          </div>
          {children}
        </Stack>
      </Card>
    </main>
  );
}

export function OrProvider({ invitation }: { invitation?: string }): ReactNode {
  if (useInstallation().oidcName === null) return null;
  return (
    <>
      <Divider label="or" />
      <ProviderButton invitation={invitation} />
    </>
  );
}
