// The query keys that one part of the dashboard invalidates for another.

/** The prefix of the key of every query that is derived from the places. */
export const PLACES_KEY = ['places'];
/** Kept positions, and what is worked out from them. */
export const HISTORY_KEY = ['history'];
export const NOW_KEY = ['now'];
export const DESTINATIONS_KEY = ['destinations'];
export const DELIVERIES_KEY = ['deliveries'];
export const VISITS_KEY = ['visits'];
export const GROUPS_KEY = ['groups'];
export const EXPECTATIONS_KEY = ['expectations'];
export const STATUS_KEY = ['admin-status'];
export const NOTICES_KEY = ['notices'];
