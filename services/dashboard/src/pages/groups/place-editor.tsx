import { Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { lazy, type ReactNode, Suspense, useMemo, useState } from 'react';
import { Redirect, useLocation } from 'wouter';
import { ApiError, api, body } from '../../api/client.ts';
import { usePageTitle } from '../../frame/page.tsx';
import { BoxWatcher } from '../../map/box-watcher.tsx';
import { MapLayout } from '../../map/map-page.tsx';
import { MapView } from '../../map/map-view.tsx';
import { PlaceFinder } from '../../map/place-finder.tsx';
import { useAction } from '../../ui/action.ts';
import { ConfirmButton } from '../../ui/confirm.tsx';
import type { Fields } from '../../ui/form.tsx';
import { dropGuard } from '../../ui/leave-guard.ts';
import { Notice } from '../../ui/notice.tsx';
import { Loaded } from '../../ui/states.tsx';
import { type Editing, moveToClick, moveToFound } from '../places/editor/draft.ts';
import { DELETE_BUTTON, EditorFrame, NameAndShape, RuleFields } from '../places/editor/frame.tsx';
import { changesOf, requireShape } from '../places/editor/save.ts';
import { useEditing } from '../places/editor/use-editing.ts';
import classes from '../places/places.module.css';
import { withSurroundings } from '../places/use-view.ts';
import { usePlacesInView } from './places-in-view.ts';
import { CHANGED_KEYS, type Household, inGroup, readPlace, sharersOf } from './queries.ts';

const Handles = lazy(() => import('../places/editor/handles.tsx'));

function Outlook({ editing, members }: Household & { editing: Editing }): ReactNode {
  const sharers = editing.saved && sharersOf(members, editing.saved.id);
  if (sharers && Object.keys(changesOf(editing)).some((field) => field !== 'name')) {
    return (
      <Notice tone="warning">Saving ends every agreement to this place. {sharers} will be asked to agree again.</Notice>
    );
  }
  return (
    <Text size="sm" c="dimmed">
      {editing.saved
        ? 'Any change but a new name ends every agreement to it. A new name takes it out of members’ public posts until they switch it on again.'
        : 'Every member will see it. No member shares it until they agree, not even you.'}
    </Text>
  );
}

function Panel({ editing, list, ...household }: Household & { editing: Editing; list: string }): ReactNode {
  const { saved, draft } = editing;
  const groupId = household.group.id;
  const [, navigate] = useLocation();
  const close = (): void => navigate(list);
  function finish(): void {
    dropGuard();
    close();
  }
  const params = saved && { path: { groupId, id: saved.id } };
  const save = useAction(
    async (_: Fields) => {
      requireShape(draft);
      const { mode: _mode, message: _message, ...fields } = changesOf(editing);
      await (params
        ? body(api.PATCH('/api/v1/groups/{groupId}/places/{id}', { params, body: fields }))
        : body(
            api.POST('/api/v1/groups/{groupId}/places', {
              params: inGroup(groupId),
              body: { ...fields, name: draft.name },
            }),
          ));
    },
    { refreshes: CHANGED_KEYS, says: `${saved ? 'Saved' : 'Added'} ${draft.name.trim()}.`, onDone: finish },
  );
  const deletion = params && (
    <ConfirmButton
      {...DELETE_BUTTON}
      label="Delete"
      title={`Delete ${saved.name}?`}
      submit="Delete place"
      run={() => body(api.DELETE('/api/v1/groups/{groupId}/places/{id}', { params })).then(finish)}
      refreshes={CHANGED_KEYS}
      says={`Deleted ${saved.name}.`}
    >
      Every agreement to it ends, and its expected arrivals are deleted. Its check-ins stay.
    </ConfirmButton>
  );
  return (
    <EditorFrame {...{ editing, save, close, deletion }} outlook={<Outlook {...household} editing={editing} />}>
      <NameAndShape {...editing} field={save.field} />
      <RuleFields {...editing} field={save.field} />
    </EditorFrame>
  );
}

interface PlaceEditorProps extends Household {
  /** That of one of the group's places, or `new`. */
  id: string;
  /** The page to go back to. */
  list: string;
}

export default function PlaceEditor({ id, list, ...household }: PlaceEditorProps): ReactNode {
  const { group, places } = household;
  const query = useQuery({
    // Not beneath the key of groups, or deleting the place would ask for it again.
    queryKey: ['edited-group-place', group.id, id],
    queryFn: async () => (id === 'new' ? [] : [await readPlace(group.id, id)]),
    refetchInterval: 15_000,
    gcTime: 0,
  });
  const editing = useEditing(id, query.data);
  const inView = usePlacesInView(group.id);
  const others = useMemo(() => inView.places.filter((place) => place.id !== id), [inView.places, id]);
  const [finds, setFinds] = useState(0);
  usePageTitle(editing?.saved?.name ?? 'New place');
  if (query.error instanceof ApiError && query.error.status === 404) {
    dropGuard();
    return <Redirect to={list} replace />;
  }
  if (!editing) return <Loaded query={query}>{() => null}</Loaded>;
  const { shape } = editing.draft;
  const map = (
    <>
      <div className={classes.finder}>
        <PlaceFinder
          near={shape ?? places[0]}
          onFound={(found) => {
            moveToFound(editing, found);
            setFinds(finds + 1);
          }}
        />
      </div>
      <MapView
        label="Map of the place being edited"
        places={others}
        fit={shape ? withSurroundings(shape) : places}
        fitKey={finds}
        onClick={(position) => moveToClick(editing, position)}
      >
        <BoxWatcher onChange={inView.setBox} />
        <Suspense>
          <Handles {...editing} />
        </Suspense>
      </MapView>
    </>
  );
  return (
    <MapLayout map={map}>
      <Panel {...household} editing={editing} list={list} />
    </MapLayout>
  );
}
