import type { Position } from '@sojourn/core/geo';
import type { Found } from './read-position.ts';

interface SearchResult extends Found {
  name: string;
  address: string;
}

interface PhotonFeature {
  geometry: { coordinates: [number, number] };
  properties: Record<string, string | undefined>;
}

const MAX_RESULTS = 6;
const TIMEOUT_MS = 10_000;

function resultOf({ geometry, properties }: PhotonFeature): SearchResult {
  const { name, street, housenumber, city, state, country } = properties;
  const door = street && [street, housenumber].filter(Boolean).join(' ');
  const [title = 'Unnamed place', ...address] = new Set([name, door, city ?? state, country].filter(Boolean));
  const [lon, lat] = geometry.coordinates;
  return { lat, lon, name: title, address: address.join(', ') };
}

/** Queries a server with Photon's API. `near` ranks the results, and is rounded to about 10 km for privacy. */
export async function searchPlaces(searchUrl: string, text: string, near?: Position): Promise<SearchResult[]> {
  const url = new URL(searchUrl);
  const bias = near ? { lat: near.lat.toFixed(1), lon: near.lon.toFixed(1) } : {};
  for (const [name, value] of Object.entries({ q: text, limit: MAX_RESULTS, ...bias }))
    url.searchParams.set(name, String(value));
  const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw new Error(`The search answered with error ${response.status}.`);
  const { features }: { features: PhotonFeature[] } = await response.json();
  // Drop duplicates: Photon lists a street once for each of its segments.
  return [...new Map(features.map(resultOf).map((found) => [`${found.name} ${found.address}`, found])).values()];
}

/** `accuracy` is in metres. */
export type Located = Position & { accuracy: number };

export function currentPosition(): Promise<Located> {
  return new Promise((resolve, reject) => {
    const refuse = ({ code, PERMISSION_DENIED }: GeolocationPositionError): void => {
      if (!isSecureContext) reject(new Error('Browsers tell your position only to an https:// address.'));
      else if (code === PERMISSION_DENIED) reject(new Error('Allow this site to see your location, then try again.'));
      else reject(new Error('This device could not find its position.'));
    };
    navigator.geolocation.getCurrentPosition(
      ({ coords }) => resolve({ lat: coords.latitude, lon: coords.longitude, accuracy: coords.accuracy }),
      refuse,
      { enableHighAccuracy: true, timeout: 2 * TIMEOUT_MS },
    );
  });
}
