import { Switch, type SwitchProps } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { notifyFailure } from './notify.ts';

/** Switches optimistically, and back if `save` fails. `save` must resolve only after `checked` has been refetched. */
export function SavedSwitch({
  save,
  checked,
  ...props
}: SwitchProps & { save: (on: boolean) => Promise<unknown> }): ReactNode {
  const { mutate, isPending, variables } = useMutation({ mutationFn: save, onError: notifyFailure });
  return (
    <Switch
      {...props}
      checked={isPending ? variables : checked}
      onChange={({ target }) => isPending || mutate(target.checked)}
    />
  );
}
