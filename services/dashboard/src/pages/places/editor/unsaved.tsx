import { Button, Group, Modal, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { focusPage } from '../../../frame/page.tsx';
import { useLeaveGuard } from '../../../ui/leave-guard.ts';

export function UnsavedQuestion({ isChanged }: { isChanged: boolean }): ReactNode {
  const { isAsking, stay, leave } = useLeaveGuard(isChanged);
  function discard(): void {
    leave();
    focusPage();
  }
  return (
    <Modal opened={isAsking} onClose={stay} title="Discard your changes?">
      <Text size="sm">They have not been saved.</Text>
      <Group justify="flex-end" gap="xs" mt="lg">
        <Button variant="default" data-autofocus onClick={stay}>
          Keep editing
        </Button>
        <Button color="red" onClick={discard}>
          Discard
        </Button>
      </Group>
    </Modal>
  );
}
