import { cellOf, type Place, reachMetres } from '@sojourn/core/geo';
import { searchText, type Table, tagKeys } from '@sojourn/store';
import { countCorners } from './corners.ts';

/** The owner of a place is a user or a group. */
export const places: Table<Place, 'cell' | 'corners' | 'groupId' | 'searchText' | 'tagKeys'> = {
  name: 'places',
  columns: {
    id: 'text',
    name: 'text',
    lat: 'number',
    lon: 'number',
    radius: 'number',
    polygon: 'json',
    dwell: 'number',
    cooldown: 'number',
    mode: 'text',
    timeZone: 'text',
    hours: 'json',
    message: 'text',
    tags: 'json',
    externalId: 'text',
    metadata: 'json',
    peopleTag: 'text',
    changedAt: 'number',
    shared: 'json',
  },
  derived: {
    cell: (place) => cellOf(place, reachMetres(place)),
    corners: (place) => countCorners([place]),
    groupId: ({ shared }) => shared?.groupId ?? null,
    searchText: ({ name, tags = [], externalId = [] }) => searchText([name, tags, externalId].flat().join('\n')),
    tagKeys: ({ tags }) => tagKeys(tags),
  },
  indexes: [
    { on: ['owner', 'cell', 'corners'] },
    { on: ['owner', 'name', 'id', 'lat', 'lon', 'tagKeys', 'searchText'] },
  ],
};

/** One transaction's change to a group's places. Revisions count from 1. */
export interface PlaceChange {
  revision: number;
  placeIds?: string[];
}

/** A group's last changes, and a copy of the latest without its ids, which is read for each batch of its people's fixes. */
export const placeChanges: Table<PlaceChange> = {
  name: 'place_changes',
  columns: { revision: 'number', placeIds: 'json' },
};
