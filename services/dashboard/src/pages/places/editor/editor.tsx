import { ActionIcon, Alert, Anchor, Button, Group, NativeSelect, Stack, TextInput, Title } from '@mantine/core';
import { IconArrowLeft, IconHandFinger } from '@tabler/icons-react';
import { memo, type ReactNode, useEffect, useRef } from 'react';
import { Link } from 'wouter';
import { PanelBody, PanelFooter, Section } from '../../../map/map-page.tsx';
import { Form } from '../../../ui/form.tsx';
import { dropGuard } from '../../../ui/leave-guard.ts';
import { TagsField } from '../../tags/tags-field.tsx';
import { DeletePlaces } from '../delete.tsx';
import { announces } from '../modes.ts';
import { EarlierVisits } from '../privacy/earlier-visits.tsx';
import { UncoverWarning } from '../privacy/uncovering.tsx';
import { DurationField, HoursField, ModeField } from '../rule-fields.tsx';
import { TakeoverNote } from '../takeover-note.tsx';
import { BackTest } from './back-test.tsx';
import { DestinationFields, DraftNightWarning } from './destinations.tsx';
import type { Draft, Editing } from './draft.ts';
import { MessageField } from './message.tsx';
import { placeEditOf, useSave } from './save.ts';
import { ShapeFields } from './shape-fields.tsx';
import { UnsavedQuestion } from './unsaved.tsx';

const FORM_ID = 'place';
const ZONES = Intl.supportedValuesOf('timeZone');

type ErrorAt = (name: string) => { error: string | undefined };

function RuleFields({ draft, saved, change, field }: Editing & { field: ErrorAt }): ReactNode {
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

type SettingsProps = Editing & { error: Error | null; field: ErrorAt };

function differOnlyInShape(before: SettingsProps, after: SettingsProps): boolean {
  const names = Object.keys(after.draft).filter((name) => name !== 'shape') as (keyof Draft)[];
  const isSameDraft = names.every((name) => before.draft[name] === after.draft[name]);
  return isSameDraft && before.saved === after.saved && before.error === after.error;
}

/** Memoised, so that dragging on the map does not render most of the form again. */
const Settings = memo((props: SettingsProps): ReactNode => {
  const { draft, saved, change } = props;
  return (
    <>
      <ModeField value={draft.mode} onChange={(mode) => change({ mode })} />
      {saved && draft.mode === 'private' && <EarlierVisits ids={[saved.id]} />}
      <RuleFields {...props} />
      <TagsField
        value={draft.tags}
        onChange={(tags) => change({ tags })}
        description="They group its visits in Statistics."
      />
      {announces(draft) && (
        <Section title="Send to">
          <DestinationFields {...props} />
          <MessageField {...props} />
        </Section>
      )}
      {saved && (
        <Anchor component={Link} href={`/near-misses?place=${saved.id}`} size="sm">
          Why was I not checked in here?
        </Anchor>
      )}
    </>
  );
}, differOnlyInShape);

function coversNewGround({ draft, base, saved }: Editing): boolean {
  if (!draft.shape || draft.mode === 'private') return false;
  return !saved || saved.mode === 'private' || draft.shape !== base.shape;
}

function Heading({ isNew, close }: { isNew: boolean; close: () => void }): ReactNode {
  const heading = useRef<HTMLHeadingElement>(null);
  // Focus the heading: focusing the name field would raise a phone's keyboard over the map.
  useEffect(() => heading.current?.focus(), []);
  return (
    <Group gap={6} mb="sm">
      <ActionIcon variant="subtle" color="gray" size="lg" ml={-8} aria-label="Back" onClick={() => close()}>
        <IconArrowLeft size={20} aria-hidden />
      </ActionIcon>
      <Title order={1} fz="1.3rem" ref={heading} tabIndex={-1} style={{ outline: 'none' }}>
        {isNew ? 'New place' : 'Edit place'}
      </Title>
    </Group>
  );
}

export function Editor({ close, ...editing }: Editing & { close: (isDeleted?: boolean) => void }): ReactNode {
  const { draft, saved, change } = editing;
  function finish(isDeleted = false): void {
    dropGuard();
    close(isDeleted);
  }
  const save = useSave(editing, () => finish());
  return (
    <>
      <UnsavedQuestion isChanged={editing.isChanged} />
      <PanelBody>
        <Heading isNew={!saved} close={close} />
        <Form id={FORM_ID} action={save}>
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
            {...save.field('name')}
          />
          <ShapeFields {...editing} />
          {coversNewGround(editing) && <TakeoverNote />}
          <Settings {...editing} error={save.error} field={save.field} />
        </Form>
      </PanelBody>
      <PanelFooter>
        <Stack gap="xs">
          <UncoverWarning {...placeEditOf(editing)} />
          <DraftNightWarning {...editing} />
          {draft.shape && <BackTest {...editing} />}
          <Group gap="xs">
            {saved && (
              <DeletePlaces
                variant="subtle"
                color="red"
                c="var(--mantine-color-error)"
                places={[saved]}
                called={saved.name}
                submit="Delete place"
                onDeleted={() => finish(true)}
              />
            )}
            <Button variant="default" ml="auto" onClick={() => finish()}>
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
