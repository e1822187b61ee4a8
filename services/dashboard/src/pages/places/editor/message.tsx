import { Button, Group, Stack, Text, Textarea } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { type ReactNode, useRef } from 'react';
import { api, body, type Schemas } from '../../../api/client.ts';
import { kindsQuery } from '../../destinations/queries.ts';
import classes from '../places.module.css';
import type { Editing } from './draft.ts';

const DEBOUNCE_MS = 500;
const MAX_CHARACTERS = 2000;

type Preview = Schemas['MessagePreview'];

/** The API knows only a place's saved name, so an unsaved one is put into the template with `assign`. */
async function previewOf(template: string, placeId: string | undefined, newName: string): Promise<Preview> {
  const render = (text: string): Promise<Preview> =>
    body(api.POST('/api/v1/message-preview', { body: { template: text, placeId } }));
  // Render it unchanged first, so that an error gives the right column.
  const plain = await render(template);
  const named = `{% assign place = ${JSON.stringify(newName).replaceAll('%', '\\u0025')} %}${template}`;
  return newName && named.length <= MAX_CHARACTERS ? render(named) : plain;
}

export function MessageField({ draft, saved, change }: Editing): ReactNode {
  const { message } = draft;
  const input = useRef<HTMLTextAreaElement>(null);
  const variables = useQuery(kindsQuery).data?.templateVariables ?? [];
  const [template] = useDebouncedValue(message.trim(), DEBOUNCE_MS);
  const [newName] = useDebouncedValue(draft.name === saved?.name ? '' : draft.name.trim(), DEBOUNCE_MS);
  const preview = useQuery({
    queryKey: ['message-preview', 'of-place', saved?.id, template, newName],
    queryFn: () => previewOf(template, saved?.id, newName),
    enabled: template !== '',
    placeholderData: keepPreviousData,
  });

  function insert(name: string): void {
    const field = input.current;
    if (!field) return;
    const gap = /[\p{L}\d}]$/u.test(field.value.slice(0, field.selectionStart)) ? ' ' : '';
    field.setRangeText(`${gap}{{ ${name} }}`, field.selectionStart, field.selectionEnd, 'end');
    field.focus();
    change({ message: field.value });
  }

  return (
    <Stack gap={6}>
      <Textarea
        ref={input}
        label="Message"
        name="message"
        placeholder="Leave empty for each destination’s own"
        rows={2}
        maxLength={MAX_CHARACTERS}
        value={message}
        error={preview.error?.message.replace(/^template: /, '')}
        onChange={({ currentTarget }) => change({ message: currentTarget.value })}
      />
      <Group gap={4}>
        {variables.map(({ name, description }) => (
          <Button
            key={name}
            variant="default"
            size="compact-xs"
            h={24}
            fw={500}
            title={description}
            aria-label={`Insert ${name}`}
            onClick={() => insert(name)}
          >
            {name}
          </Button>
        ))}
      </Group>
      {template && preview.data && (
        <div className={classes.preview} role="status">
          <Text size="xs" c="dimmed">
            {preview.data.cameOutEmpty
              ? 'It comes out empty, so each destination sends its default, such as'
              : 'For example'}
          </Text>
          <Text size="sm">{preview.data.text}</Text>
        </div>
      )}
    </Stack>
  );
}
