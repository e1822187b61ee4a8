import { Anchor } from '@mantine/core';
import { memo, type ReactNode } from 'react';
import { Link } from 'wouter';
import { Section } from '../../../map/map-page.tsx';
import { dropGuard } from '../../../ui/leave-guard.ts';
import { TagsField } from '../../tags/tags-field.tsx';
import { DeletePlaces } from '../delete.tsx';
import { announces } from '../modes.ts';
import { EarlierVisits } from '../privacy/earlier-visits.tsx';
import { UncoverWarning } from '../privacy/uncovering.tsx';
import { ModeField } from '../rule-fields.tsx';
import { SharedNote } from '../shared-note.tsx';
import { TakeoverNote } from '../takeover-note.tsx';
import { BackTest } from './back-test.tsx';
import { DestinationFields, DraftNightWarning } from './destinations.tsx';
import type { Draft, Editing } from './draft.ts';
import { DELETE_BUTTON, EditorFrame, type ErrorAt, NameAndShape, RuleFields } from './frame.tsx';
import { MessageField } from './message.tsx';
import { placeEditOf, useSave } from './save.ts';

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
      <ModeField value={draft.mode} onChange={(mode) => change({ mode })} isShared={Boolean(saved?.group)} />
      {saved && draft.mode === 'private' && <EarlierVisits ids={[saved.id]} />}
      {!saved?.group && <RuleFields {...props} />}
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

export function Editor({ close, ...editing }: Editing & { close: (isDeleted?: boolean) => void }): ReactNode {
  const { draft, saved } = editing;
  function finish(isDeleted = false): void {
    dropGuard();
    close(isDeleted);
  }
  const save = useSave(editing, () => finish());
  const outlook = (
    <>
      <UncoverWarning {...placeEditOf(editing)} />
      <DraftNightWarning {...editing} />
      {draft.shape && !saved?.group && <BackTest {...editing} />}
    </>
  );
  const deletion = saved && !saved.group && (
    <DeletePlaces
      {...DELETE_BUTTON}
      places={[saved]}
      called={saved.name}
      submit="Delete place"
      onDeleted={() => finish(true)}
    />
  );
  return (
    <EditorFrame {...{ editing, save, close, outlook, deletion }}>
      {saved?.group ? (
        <SharedNote name={saved.name} group={saved.group} />
      ) : (
        <NameAndShape {...editing} field={save.field} />
      )}
      {coversNewGround(editing) && <TakeoverNote />}
      <Settings {...editing} error={save.error} field={save.field} />
    </EditorFrame>
  );
}
