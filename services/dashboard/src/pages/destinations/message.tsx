import { Button, Group, Input, Paper, Text, Textarea } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { type ReactNode, useRef, useState } from 'react';
import { changedFields } from '../../api/changes.ts';
import { api, body } from '../../api/client.ts';
import { useAction } from '../../ui/action.ts';
import { type Fields, Form } from '../../ui/form.tsx';
import { Panel } from '../../ui/panel.tsx';
import type { Destination } from '../places/audience.tsx';
import { changeDestination, type Kind, kindsQuery } from './queries.ts';

export function Preview(request: { destinationId: string; placeId?: string; template?: string }): ReactNode {
  const { data, error } = useQuery({
    queryKey: ['message-preview', request],
    queryFn: () => body(api.POST('/api/v1/message-preview', { body: request })),
    placeholderData: keepPreviousData,
  });
  return (
    <div>
      <Input.Label labelElement="div">It would say</Input.Label>
      <Paper bg="var(--canvas)" p="sm" radius="md" aria-live="polite">
        <Text size="sm" c={error ? 'var(--mantine-color-error)' : undefined} style={{ whiteSpace: 'pre-wrap' }}>
          {error?.message.replace(/^template: /, '') ?? data?.text ?? '…'}
        </Text>
        {!error && data?.cameOutEmpty && (
          <Text size="xs" c="dimmed" mt={4}>
            The template comes out empty, so this default is sent.
          </Text>
        )}
      </Paper>
    </div>
  );
}

export function Message({ destination, kind }: { destination: Destination; kind: Kind }): ReactNode {
  const standard = kind.defaultTemplate ?? '';
  const [opened, setOpened] = useState({ template: destination.template });
  const [template, setTemplate] = useState(opened.template ?? standard);
  const [settled] = useDebouncedValue(template.trim() || standard, 400);
  const input = useRef<HTMLTextAreaElement>(null);
  const variables = useQuery(kindsQuery).data?.templateVariables ?? [];
  const action = useAction<Fields>(
    async () => {
      const edited = { template: template.trim() && template !== standard ? template : null };
      await changeDestination(destination.id, changedFields(opened, edited));
      setOpened(edited);
    },
    { says: 'The message is saved.' },
  );
  const notes = kind.kind === 'swarm' ? ' A note replaces a message that does not include it.' : '';
  const insert = (name: string): void => {
    const field = input.current;
    if (!field) return;
    field.setRangeText(`{{ ${name} }}`, field.selectionStart, field.selectionEnd, 'end');
    field.focus();
    setTemplate(field.value);
  };
  return (
    <Panel title="Message" description={`A place that has a message of its own uses that instead.${notes}`}>
      <Form action={action}>
        <Textarea
          ref={input}
          label="Template"
          placeholder={standard}
          autosize
          minRows={2}
          value={template}
          onChange={({ target }) => setTemplate(target.value)}
          {...action.field('template')}
        />
        <Group gap={6} role="group" aria-label="Insert">
          {variables.map(({ name, description }) => (
            <Button key={name} variant="default" size="xs" radius="xl" title={description} onClick={() => insert(name)}>
              + {name}
            </Button>
          ))}
        </Group>
        <Preview destinationId={destination.id} template={settled} />
        <Group justify="flex-end">
          <Button type="submit" loading={action.isPending}>
            Save message
          </Button>
        </Group>
      </Form>
    </Panel>
  );
}
