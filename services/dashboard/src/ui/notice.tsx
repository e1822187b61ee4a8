import { Alert, Box, Group } from '@mantine/core';
import { IconAlertTriangle, IconCircleCheck, IconInfoCircle } from '@tabler/icons-react';
import type { ReactNode } from 'react';

const TONES = {
  info: { color: 'gray', Picture: IconInfoCircle },
  good: { color: 'sea', Picture: IconCircleCheck },
  warning: { color: 'amber', Picture: IconAlertTriangle },
};

interface NoticeProps {
  tone?: keyof typeof TONES;
  title?: string;
  action?: ReactNode;
  children?: ReactNode;
}

/** A message that is not an error. */
export function Notice({ tone = 'info', title, action, children }: NoticeProps): ReactNode {
  const { color, Picture } = TONES[tone];
  return (
    <Alert role="status" color={color} title={title} icon={<Picture aria-hidden />} p="sm" flex="none">
      <Group gap="xs">
        <Box flex="1 1 16rem" miw={0}>
          {children}
        </Box>
        {action}
      </Group>
    </Alert>
  );
}
