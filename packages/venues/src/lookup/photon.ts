import type { Position, Venue } from '@sojourn/core/geo';
import { SECOND } from '@sojourn/core/time';
import { HostGuard } from '@sojourn/runtime/host-guard';
import { createHttpClient } from '@sojourn/runtime/http-client';
import { retryAfterMs } from '@sojourn/runtime/retry-after';
import { z } from 'zod';
import { describe, OSM_CREDIT } from '../catalogue/osm/tags.ts';

const TIMEOUT_MS = 3 * SECOND;
/** Past the corners of a square of the grid. */
const RADIUS_KILOMETRES = 0.25;
/** The most that Photon gives by default. */
const MOST_RESULTS = 50;
const MOST_CHARACTERS = 200;
/** Without these, house numbers and streets would fill the answer. */
const TAGS = ['amenity', 'shop', 'tourism', 'leisure', 'office', 'craft', 'historic', 'railway:station', 'aeroway'];

const answerSchema = z.object({ features: z.array(z.unknown()) });
const featureSchema = z.object({
  geometry: z.object({ coordinates: z.tuple([z.number().min(-180).max(180), z.number().min(-90).max(90)]) }),
  properties: z.object({
    name: z.string().max(MOST_CHARACTERS),
    osm_type: z.enum(['N', 'W', 'R']),
    osm_id: z.int(),
    osm_key: z.string(),
    osm_value: z.string().max(MOST_CHARACTERS),
  }),
});

export type PhotonAnswer = { venues: Venue[] } | { status: number; waitMs: number | undefined };

function venuesOf(feature: unknown): Venue[] {
  const { data } = featureSchema.safeParse(feature);
  if (!data) return [];
  const { name, osm_type: type, osm_id: number, osm_key: key, osm_value: value } = data.properties;
  const described = describe(new Map(Object.entries({ [key]: value, name })));
  const [lon, lat] = data.geometry.coordinates;
  // The catalogue has the same id for it.
  const id = `${type.toLowerCase()}${number}`;
  return described ? [{ ...described, id, lat, lon, source: 'lookup', credit: OSM_CREDIT }] : [];
}

/** Photon serves `/reverse` beside `/api`. */
function reverseUrl(searchUrl: string, { lat, lon }: Position): URL {
  const url = new URL(searchUrl);
  url.pathname = url.pathname.replace(/(\/api)?\/*$/, '/reverse');
  for (const [name, value] of Object.entries({ lat, lon, radius: RADIUS_KILOMETRES, limit: MOST_RESULTS })) {
    url.searchParams.set(name, String(value));
  }
  for (const tag of TAGS) url.searchParams.append('osm_tag', tag);
  return url;
}

/** Throws where no answer comes. */
export async function askPhoton(searchUrl: string, position: Position, now: number): Promise<PhotonAnswer> {
  const url = reverseUrl(searchUrl, position);
  // The operator named this host, so it may be on their own network.
  const { status, headers, data } = await createHttpClient(new HostGuard(url.host)).get(url.href, {
    timeout: TIMEOUT_MS,
    headers: { 'user-agent': 'Sojourn (self-hosted check-ins; venue look-up)' },
  });
  const features = status === 200 ? answerSchema.safeParse(data).data?.features : undefined;
  if (!features) return { status, waitMs: retryAfterMs(headers['retry-after'], now) };
  return { venues: features.slice(0, MOST_RESULTS).flatMap(venuesOf) };
}
