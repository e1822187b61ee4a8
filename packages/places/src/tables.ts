import type { Place } from '@sojourn/core/geo/place';
import type { Table } from '@sojourn/store/table';

export const places: Table<Place> = { name: 'places' };
