/** The page of a place or a venue. A place's editor is at `/places/ID`. */
export function placeLink(id: string): string {
  return `/places/${id}/visits`;
}
