// The query keys that one part of the dashboard makes stale for another.

/** Everything that is worked out from the places has a key beneath this one. */
export const PLACES_KEY = ['places'];
export const DESTINATIONS_KEY = ['destinations'];
export const DELIVERIES_KEY = ['deliveries'];
export const VISITS_KEY = ['visits'];
export const STATUS_KEY = ['admin-status'];
export const NOTICES_KEY = ['notices'];
