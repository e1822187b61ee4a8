import { Button, Group, Stack, Textarea } from '@mantine/core';
import { useClipboard } from '@mantine/hooks';
import { IconCheck, IconCopy } from '@tabler/icons-react';
import { type ReactNode, useRef } from 'react';

/** A token, link or password for the user to copy. */
export function Secret({
  label,
  value,
  description,
}: {
  label: string;
  value: string;
  description?: string;
}): ReactNode {
  const clipboard = useClipboard();
  const input = useRef<HTMLTextAreaElement>(null);
  const copy = (): void => {
    // Browsers block the clipboard over plain HTTP, so the text is also selected, to copy by hand.
    input.current?.select();
    clipboard.copy(value);
  };
  return (
    <Textarea
      ref={input}
      label={label}
      value={value}
      description={
        clipboard.error ? 'Your browser allows no copying here. The text is selected: copy it by hand.' : description
      }
      readOnly
      autosize
      spellCheck={false}
      styles={{
        input: { fontFamily: 'var(--mantine-font-family-monospace)', fontSize: '0.8rem', wordBreak: 'break-all' },
      }}
      inputContainer={(field) => (
        <Group gap="xs" align="flex-start" mb={6}>
          <div style={{ flex: '1 1 8rem' }}>{field}</div>
          <Button
            variant="light"
            flex="none"
            px="sm"
            onClick={copy}
            leftSection={clipboard.copied ? <IconCheck size={16} aria-hidden /> : <IconCopy size={16} aria-hidden />}
          >
            <span aria-live="polite">{clipboard.copied ? 'Copied' : 'Copy'}</span>
          </Button>
        </Group>
      )}
    />
  );
}

/** Ends a dialog that has made a secret of which only a hash is kept. */
export function ShownOnce({ label, value, close }: { label: string; value: string; close: () => void }): ReactNode {
  return (
    <Stack>
      <Secret label={label} value={value} description="Copy it now. It is not shown again." />
      <Button onClick={close}>Done</Button>
    </Stack>
  );
}
