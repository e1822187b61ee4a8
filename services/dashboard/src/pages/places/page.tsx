import { isUsablePosition, type Position } from '@sojourn/core/geo';
import { IconMapPin } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { lazy, type ReactNode, Suspense, useDeferredValue, useMemo } from 'react';
import { Redirect, useLocation, useRoute } from 'wouter';
import { usePageTitle } from '../../frame/page.tsx';
import { MapLayout } from '../../map/map-page.tsx';
import { MapView } from '../../map/map-view.tsx';
import { PlaceFinder } from '../../map/place-finder.tsx';
import type { Found } from '../../map/read-position.ts';
import type { Area, MapPlace } from '../../map/types.ts';
import { Loading } from '../../ui/states.tsx';
import { usePlaceReport } from '../statistics/queries.ts';
import { moveToClick, moveToFound, type Seed } from './editor/draft.ts';
import { Editor } from './editor/editor.tsx';
import { useEditing } from './editor/use-editing.ts';
import { placeLink } from './link.ts';
import { PlaceList } from './list/list.tsx';
import { type Listing, useListing } from './list/use-listing.ts';
import { onMap } from './modes.ts';
import classes from './places.module.css';
import { recentFixesQuery, suggestionsQuery } from './queries.ts';
import { useView } from './use-view.ts';

const Handles = lazy(() => import('./editor/handles.tsx'));
const PlacePage = lazy(() => import('./visits/place-page.tsx'));

const NONE: never[] = [];
const SUGGESTION = 'suggestion:';

/**
 * The edited place is left out, as the editor draws it. Updates are deferred, so that redrawing the map never slows
 * typing.
 */
function useMapPlaces({ query, shown, selected }: Listing, suggestions: Area[], editedId?: string): MapPlace[] {
  const places = (editedId ? query.data : shown) ?? NONE;
  const drawn = useMemo(() => {
    const own = places.filter(({ id }) => id !== editedId).map((place) => onMap(place, selected?.has(place.id)));
    if (editedId || selected) return own;
    const proposal = { name: 'Suggested', tone: 'blue', proposed: true } as const;
    return [...own, ...suggestions.map((area, index) => ({ ...area, ...proposal, id: `${SUGGESTION}${index}` }))];
  }, [places, selected, suggestions, editedId]);
  return useDeferredValue(drawn);
}

export default function PlacesPage(): ReactNode {
  const [path, navigate] = useLocation();
  const openedId = useRoute('/places/:id/visits')[1]?.id;
  const id = openedId ? undefined : path.split('/')[2] || undefined;
  const listing = useListing();
  const editing = useEditing(id, listing.query.data);
  const suggestions = useQuery(suggestionsQuery).data ?? NONE;
  const fixes = useQuery(recentFixesQuery).data ?? NONE;
  const places = useMapPlaces(listing, suggestions, id);
  const shape = editing?.draft.shape;
  const report = usePlaceReport(openedId);
  const openedPlace = listing.query.data?.find((place) => place.id === openedId);
  const opened = openedPlace ?? report.data;
  // An imported venue may have no position.
  const pinned = opened && isUsablePosition(opened) ? opened : undefined;
  const { fit, fitKey, show } = useView({ listing, fixes, id: id ?? openedId, shape: shape ?? pinned });
  usePageTitle(editing ? (editing.saved?.name ?? 'New place') : (opened?.name ?? 'Places'));

  const add = (seed?: Seed): void => navigate('/places/new', { state: seed });

  /** Goes back to the place's page if the editor was opened from there, and the place is left. */
  function close(isDeleted = false): void {
    navigate(id && history.state?.fromPage && !isDeleted ? placeLink(id) : '/places');
    // The focused button is about to be removed.
    document.querySelector('main')?.focus();
  }

  function onFound(found: Found): void {
    if (editing) moveToFound(editing, found);
    else add(found);
    show();
  }

  function onClick(position: Position): void {
    if (!editing) add(position);
    else moveToClick(editing, position);
  }

  function onPlaceClick(placeId: string): void {
    const suggestion = placeId.startsWith(SUGGESTION) && suggestions[Number(placeId.slice(SUGGESTION.length))];
    if (suggestion) add({ ...suggestion, name: suggestion.name ?? undefined });
    else if (listing.selected) listing.toggle(placeId);
    else navigate(placeLink(placeId));
  }

  return (
    <MapLayout
      map={
        <>
          <div className={classes.finder}>
            <PlaceFinder onFound={onFound} near={editing?.saved ?? fixes.at(-1) ?? listing.shown[0]} />
          </div>
          <MapView
            label={editing ? 'Map of the place being edited' : 'Map of your places'}
            places={places}
            dots={fixes}
            markers={
              pinned && [{ id: pinned.id, label: pinned.name, lat: pinned.lat, lon: pinned.lon, icon: IconMapPin }]
            }
            fit={fit}
            fitKey={fitKey}
            onClick={openedId || (listing.selected && !editing) ? undefined : onClick}
            onPlaceClick={editing ? undefined : onPlaceClick}
          >
            <Suspense>{editing && <Handles {...editing} />}</Suspense>
          </MapView>
        </>
      }
    >
      {editing && <Editor key={id} {...editing} close={close} />}
      {openedId && (
        <Suspense fallback={<Loading />}>
          <PlacePage
            key={openedId}
            id={openedId}
            place={openedPlace}
            report={report}
            edit={() => navigate(`/places/${openedId}`, { state: { fromPage: true } })}
          />
        </Suspense>
      )}
      {!editing && !openedId && <PlaceList {...{ listing, suggestions, add, show }} />}
      {id && !editing && listing.query.isSuccess && !listing.query.isFetching && <Redirect to="/places" replace />}
    </MapLayout>
  );
}
