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
    shared: 'json',
  },
  derived: {
    cell: (place) => cellOf(place, reachMetres(place)),
    corners: (place) => countCorners([place]),
    groupId: ({ shared }) => shared?.groupId ?? null,
    searchText: ({ name, tags = [] }) => searchText([name, ...tags].join('\n')),
    tagKeys: ({ tags }) => tagKeys(tags),
  },
  indexes: [{ on: ['owner', 'cell', 'corners'] }],
};
