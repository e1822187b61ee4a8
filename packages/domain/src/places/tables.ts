import type { Place } from '@sojourn/core/place';
import type { Table } from '@sojourn/store/table';

export const places: Table<Place> = { name: 'places' };
