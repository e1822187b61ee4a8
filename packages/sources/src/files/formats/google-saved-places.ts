import { isUsablePosition } from '@sojourn/core/geo';
import type { Findings } from '../findings.ts';
import { type JsonObject, objectOf, textOf } from '../values/json.ts';
import { positionOf, positionOfLonLat, positionOfMapLink } from '../values/positions.ts';

/** Takeout's Saved Places.json and Reviews.json: GeoJSON whose dates say when a place was saved, not visited. */
export function readGoogleSavedPlace(record: JsonObject, found: Findings): boolean {
  const properties = objectOf(record.properties);
  const link = properties.google_maps_url ?? properties['Google Maps URL'];
  const location = objectOf(properties.location ?? properties.Location);
  const names = [location.name, properties.Title, location['Business Name'], location.address, location.Address];
  // A user's own GeoJSON may have a link too, and its settings must not be lost.
  if (link === undefined || properties.name !== undefined) return false;
  const older = objectOf(location['Geo Coordinates'] ?? location);
  // A place that Google could not resolve is put at 0,0.
  const position = [
    positionOfLonLat(objectOf(record.geometry).coordinates),
    positionOf(older.Latitude, older.Longitude),
    positionOfMapLink(link),
  ].find((candidate) => candidate && isUsablePosition(candidate));
  found.addPlace(position, { name: names.map(textOf).find(Boolean) ?? '' });
  return true;
}
