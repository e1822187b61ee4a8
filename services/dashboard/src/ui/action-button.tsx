import { Button, type ButtonProps } from '@mantine/core';
import type { QueryKey } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useAction } from './action.ts';
import { notifyFailure } from './notify.ts';

interface ActionButtonProps extends ButtonProps {
  run: () => Promise<unknown>;
  refreshes?: QueryKey[];
  says?: string;
  'aria-label'?: string;
}

/** A button that acts at once, with nothing to ask. */
export function ActionButton({ run, refreshes, says, ...button }: ActionButtonProps): ReactNode {
  const { mutateAsync, isPending } = useAction(run, { refreshes, says });
  return (
    <Button
      variant="default"
      flex="none"
      {...button}
      loading={isPending}
      onClick={() => mutateAsync().catch(notifyFailure)}
    />
  );
}
