import { Textarea, type TextareaProps } from '@mantine/core';
import type { ReactNode } from 'react';

export function NoteField(props: TextareaProps): ReactNode {
  return <Textarea label="Note" name="note" placeholder="Optional" rows={2} maxLength={1000} {...props} />;
}
