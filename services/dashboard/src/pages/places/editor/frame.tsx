// What the editors of a user's place and of a group's place have in common.
import { Alert, Button, Group, NativeSelect, Stack, TextInput } from '@mantine/core';
import { IconHandFinger } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { PanelBody, PanelFooter } from '../../../map/map-page.tsx';
import { PanelHeading } from '../../../map/panel-heading.tsx';
import { Form, type FormProps } from '../../../ui/form.tsx';
import { dropGuard } from '../../../ui/leave-guard.ts';
import { DurationField, HoursField } from '../rule-fields.tsx';
import type { Editing } from './draft.ts';
import { ShapeFields } from './shape-fields.tsx';
import { UnsavedQuestion } from './unsaved.tsx';

export const DELETE_BUTTON = { variant: 'subtle', color: 'red', c: 'var(--mantine-color-error)' };
const FORM_ID = 'place';
const ZONES = Intl.supportedValuesOf('timeZone');

export type ErrorAt = (name: string) => { error: string | undefined };

export function RuleFields({ draft, saved, change, field }: Editing & { field: ErrorAt }): ReactNode {
  if (draft.mode === 'private') return null;
  return (
    <>
      {(['dwell', 'cooldown'] as const).map((name) => (
        <DurationField
          key={name}
          name={name}
          error={field(name).error}
          value={draft[name]}
          onChange={(seconds) => change({ [name]: seconds })}
        />
      ))}
      <HoursField value={draft.hours} onChange={(hours) => change({ hours })} />
      {draft.hours && (
        <NativeSelect
          label="Time zone"
          value={draft.timeZone ?? ''}
          data={[{ value: '', label: saved?.timeZone ?? 'That of its position' }, ...ZONES]}
          onChange={({ currentTarget }) => change({ timeZone: currentTarget.value || undefined })}
        />
      )}
    </>
  );
}

export function NameAndShape({ field, ...editing }: Editing & { field: ErrorAt }): ReactNode {
  const { draft, change } = editing;
  return (
    <>
      {!draft.shape && (
        <Alert p="sm" icon={<IconHandFinger aria-hidden />} role="note">
          Click the map, or search for the place.
        </Alert>
      )}
      <TextInput
        label="Name"
        required
        maxLength={200}
        autoComplete="off"
        value={draft.name}
        onChange={({ currentTarget }) => change({ name: currentTarget.value })}
        {...field('name')}
      />
      <ShapeFields {...editing} />
    </>
  );
}

interface EditorFrameProps {
  editing: Editing;
  save: FormProps['action'];
  close: () => void;
  /** What saving would do. It stays in view above the buttons. */
  outlook: ReactNode;
  /** The button that deletes the place. */
  deletion: ReactNode;
  children: ReactNode;
}

export function EditorFrame({ editing, save, close, outlook, deletion, children }: EditorFrameProps): ReactNode {
  function cancel(): void {
    dropGuard();
    close();
  }
  return (
    <>
      <UnsavedQuestion isChanged={editing.isChanged} />
      <PanelBody>
        <PanelHeading back={() => close()}>{editing.saved ? 'Edit place' : 'New place'}</PanelHeading>
        <Form id={FORM_ID} action={save}>
          {children}
        </Form>
      </PanelBody>
      <PanelFooter>
        <Stack gap="xs">
          {outlook}
          <Group gap="xs">
            {deletion}
            <Button variant="default" ml="auto" onClick={cancel}>
              Cancel
            </Button>
            <Button type="submit" form={FORM_ID} loading={save.isPending}>
              Save place
            </Button>
          </Group>
        </Stack>
      </PanelFooter>
    </>
  );
}
