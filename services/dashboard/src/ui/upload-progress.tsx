import { Progress, Text } from '@mantine/core';
import type { ReactNode } from 'react';

export function UploadProgress({ share }: { share: number }): ReactNode {
  return (
    <div>
      <Text size="sm" mb={4}>
        Uploading: {Math.floor(share * 100)}%. Keep this open.
      </Text>
      <Progress value={share * 100} aria-label="Upload" />
    </div>
  );
}
