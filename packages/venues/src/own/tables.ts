import { cellOf, type Venue } from '@sojourn/core/geo';
import { searchText, type Table, tagKeys } from '@sojourn/store';

/** A page's cursor holds this much of a name. */
const MOST_SEARCHED_CHARACTERS = 200;

/** A venue that a user has imported, confirmed or typed in. It is their copy, so no change to a catalogue touches it. */
export interface OwnVenue extends Pick<Venue, 'id' | 'name' | 'lat' | 'lon' | 'category' | 'credit'> {
  timeZone: string;
  tags?: string[];
  /** Foursquare's id, with which Swarm needs no search. */
  swarmId?: string;
  /** The import that added it. Undoing that removes it, unless another visit is there. */
  importId?: string;
}

export const ownVenues: Table<OwnVenue, 'cell' | 'searchText' | 'tagKeys'> = {
  name: 'venues',
  columns: {
    id: 'text',
    name: 'text',
    lat: 'number',
    lon: 'number',
    category: 'text',
    credit: 'text',
    timeZone: 'text',
    tags: 'json',
    swarmId: 'text',
    importId: 'text',
  },
  derived: {
    cell: (venue) => cellOf(venue, 0),
    searchText: ({ name }) => searchText(name).slice(0, MOST_SEARCHED_CHARACTERS),
    tagKeys: ({ tags }) => tagKeys(tags),
  },
  indexes: [{ on: ['owner', 'cell'] }, { on: ['owner', 'searchText', 'id'] }],
};
