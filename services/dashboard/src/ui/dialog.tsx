import { Button, type ButtonProps, Group, Modal } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { Form, type FormProps } from './form.tsx';

interface DialogButtonProps extends Omit<ButtonProps, 'children'> {
  label: ReactNode;
  /** The dialog's heading. */
  title: string;
  'aria-label'?: string;
  wide?: boolean;
  /** Mounted only while it is open, so that it always starts afresh. */
  children: (close: () => void) => ReactNode;
}

/** A button that opens a dialog, and gets the focus back afterwards. */
export function DialogButton({ label, title, wide, children, ...button }: DialogButtonProps): ReactNode {
  const [opened, setOpened] = useState(false);
  const close = (): void => setOpened(false);
  return (
    <>
      <Button variant="default" flex="none" {...button} onClick={() => setOpened(true)}>
        {label}
      </Button>
      <Modal
        opened={opened}
        onClose={close}
        title={title}
        size={wide ? '44rem' : undefined}
        closeOnClickOutside={false}
      >
        {children(close)}
      </Modal>
    </>
  );
}

interface DialogFormProps extends FormProps {
  /** Names what will happen, such as "Delete place". */
  submit: string;
  danger?: boolean;
  close: () => void;
}

export function DialogForm({ action, submit, danger, close, children }: DialogFormProps): ReactNode {
  return (
    <Form action={action}>
      {children}
      <Group justify="flex-end" gap="xs" mt="xs">
        <Button variant="default" onClick={close}>
          Cancel
        </Button>
        <Button type="submit" color={danger ? 'red' : undefined} loading={action.isPending}>
          {submit}
        </Button>
      </Group>
    </Form>
  );
}
