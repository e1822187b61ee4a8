import { Button, Group, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { fieldsOf } from './form.tsx';

interface LookUpProps {
  label: string;
  maxLength: number;
  onSubmit: (id: string) => void;
}

/** Asks for an id, and passes it on exactly as it was typed. */
export function LookUp({ label, maxLength, onSubmit }: LookUpProps): ReactNode {
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit(fieldsOf(event.currentTarget).text('id'));
      }}
    >
      <Group gap="xs" align="flex-end" wrap="nowrap">
        <TextInput
          {...{ label, maxLength }}
          name="id"
          flex={1}
          required
          withAsterisk={false}
          autoComplete="off"
          autoCapitalize="none"
          spellCheck={false}
        />
        <Button type="submit" variant="default" flex="none">
          Look up
        </Button>
      </Group>
    </form>
  );
}
