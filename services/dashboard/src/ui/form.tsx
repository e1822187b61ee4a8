import { Alert, Stack } from '@mantine/core';
import { IconAlertCircle } from '@tabler/icons-react';
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import { ApiError } from '../api/client.ts';

/** What was typed, by the inputs' names. */
export interface Fields {
  text(name: string): string;
  /** Undefined where it is empty or absent, as an unticked box is. */
  optional(name: string): string | undefined;
}

export interface FormProps {
  action: { mutate(fields: Fields): void; error: Error | null; isPending: boolean };
  children: ReactNode;
}

export function fieldsOf(form: HTMLFormElement): Fields {
  const data = new FormData(form);
  const text = (name: string): string => String(data.get(name) ?? '');
  return { text, optional: (name) => text(name) || undefined };
}

export function Problem({ children }: { children: ReactNode }): ReactNode {
  return (
    <Alert color="red" icon={<IconAlertCircle aria-hidden />} p="sm">
      {children}
    </Alert>
  );
}

/** An error about one of its inputs moves the focus there. Any other is shown above them. */
export function Form({ action: { mutate, error, isPending }, id, children }: FormProps & { id?: string }): ReactNode {
  const form = useRef<HTMLFormElement>(null);
  const [unplaced, setUnplaced] = useState<Error | null>(null);
  useLayoutEffect(() => {
    const input = error instanceof ApiError && error.field ? form.current?.elements.namedItem(error.field) : null;
    if (input instanceof HTMLElement) input.focus();
    setUnplaced(input ? null : error);
  }, [error]);
  return (
    <form
      ref={form}
      id={id}
      onSubmit={(event) => {
        event.preventDefault();
        // React passes events up through a dialog's portal, to any form that holds the dialog.
        event.stopPropagation();
        if (!isPending) mutate(fieldsOf(event.currentTarget));
      }}
    >
      <Stack>
        {unplaced && <Problem>{unplaced.message}</Problem>}
        {children}
      </Stack>
    </form>
  );
}
