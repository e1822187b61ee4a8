import { counter } from '@sojourn/runtime/metrics';

export const roundTrips = counter('store_round_trips_total', 'Statements or commands sent to the database.');
