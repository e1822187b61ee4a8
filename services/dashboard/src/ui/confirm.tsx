import { type ButtonProps, Text } from '@mantine/core';
import type { QueryKey } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useAction } from './action.ts';
import { DialogButton, DialogForm } from './dialog.tsx';
import type { Fields } from './form.tsx';

interface Question {
  /** Names what will happen, such as "Revoke token". */
  submit: string;
  run: () => Promise<unknown>;
  refreshes?: QueryKey[];
  says?: string;
  /** Explains what confirming will do. */
  children: ReactNode;
}

function ConfirmForm({ submit, run, refreshes, says, children, close }: Question & { close: () => void }): ReactNode {
  const action = useAction<Fields>(run, { refreshes, says, onDone: close });
  return (
    <DialogForm action={action} submit={submit} danger close={close}>
      <Text size="sm">{children}</Text>
    </DialogForm>
  );
}

type ConfirmButtonProps = Question &
  Omit<ButtonProps, 'children'> & { label: ReactNode; title: string; 'aria-label'?: string };

/** A button that asks before doing what cannot be undone. */
export function ConfirmButton({ submit, run, refreshes, says, children, ...button }: ConfirmButtonProps): ReactNode {
  return (
    <DialogButton {...button}>
      {(close) => <ConfirmForm {...{ submit, run, refreshes, says, close }}>{children}</ConfirmForm>}
    </DialogButton>
  );
}
