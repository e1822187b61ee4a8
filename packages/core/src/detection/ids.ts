/** A short, URL-safe id that is always the same for one place and time. */
export function placeTimeId(placeId: string, time: number): string {
  // FNV-1a. It need only tell apart the few places that one user can enter in one millisecond.
  let hash = 0x811c9dc5;
  for (let index = 0; index < placeId.length; index++) hash = Math.imul(hash ^ placeId.charCodeAt(index), 0x01000193);
  return Math.round(time).toString(36) + (hash >>> 0).toString(36).padStart(7, '0');
}
