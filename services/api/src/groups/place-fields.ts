import { externalPlaceId, placeIdOf } from '@sojourn/applications';
import type { Place } from '@sojourn/core/geo';
import { versionOf } from '@sojourn/households';
import { placeFields, tagName } from '@sojourn/places';
import { buildPlace } from '@sojourn/places/build-place';
import { newId } from '@sojourn/runtime/tokens';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { placeSchema } from '../places/schemas.ts';

const MOST_METADATA_BYTES = 2000;
const MOST_METADATA_LEVELS = 5;
/** MongoDB and its driver give these keys a meaning, and keep no NUL or half a surrogate pair. */
const RESERVED_KEY = /^\$|^_bsontype$|[\p{Cc}\p{Cs}]/u;

function metadataFault(value: unknown, level = 1): string | undefined {
  if (typeof value === 'string' && /\p{Cs}/u.test(value)) return 'cannot hold half a surrogate pair';
  if (typeof value !== 'object' || value === null) return undefined;
  if (level > MOST_METADATA_LEVELS) return `can be nested ${MOST_METADATA_LEVELS} deep`;
  for (const [key, inner] of Object.entries(value)) {
    if (RESERVED_KEY.test(key))
      return 'cannot have a key that starts with "$", is "_bsontype" or holds a control character';
    const fault = metadataFault(inner, level + 1);
    if (fault) return fault;
  }
  return undefined;
}

const anyObject = z.record(z.string(), z.unknown());
const metadata = anyObject
  .superRefine((value, context) => {
    const tooLong = `can be ${MOST_METADATA_BYTES.toLocaleString('en')} bytes of JSON`;
    const message = metadataFault(value) ?? (Buffer.byteLength(JSON.stringify(value)) > MOST_METADATA_BYTES && tooLong);
    if (message) context.addIssue({ code: 'custom', message });
  })
  .describe(`Any object of up to ${MOST_METADATA_BYTES} bytes, which comes back in each event.`);

export const peopleTag = tagName.describe('Only people with this tag are matched to the place.');

export const groupPlaceSchema = placeSchema
  .omit({ message: true, group: true })
  .extend({
    version: z.string().describe('Changes with the outline, dwell, cooldown, hours or zone.'),
    externalId: z.string().optional(),
    metadata: anyObject.optional().describe('Shown to owners and keys.'),
    peopleTag: z.string().optional().describe('Shown to owners and keys.'),
  })
  .meta({ id: 'GroupPlace' });

/** What a member's own destinations say and do at a place is not for the group to choose. */
export const groupPlaceFields = placeFields.extend({
  mode: z.literal('auto', 'can only be "auto" for a group’s place').optional(),
  message: z.null('cannot be set for a group’s place').optional(),
  metadata: metadata.nullable().optional(),
  peopleTag: peopleTag.nullable().optional(),
});

export const newGroupPlaceFields = groupPlaceFields
  .required({ name: true })
  .extend({ externalId: externalPlaceId.optional() });

type Fields = z.infer<typeof groupPlaceFields> & { externalId?: string };

/** As `buildPlace`, with the fields that only a group's place has. */
export function buildGroupPlace(groupId: string, fields: Fields, before?: Place): Place {
  const { externalId = before?.externalId, metadata = before?.metadata, peopleTag = before?.peopleTag } = fields;
  const id = before?.id ?? (externalId === undefined ? newId() : placeIdOf(groupId, externalId));
  return {
    ...buildPlace(id, fields, before),
    externalId,
    metadata: metadata ?? undefined,
    peopleTag: peopleTag ?? undefined,
  };
}

export function shownGroupPlace(
  { membership }: Pick<FastifyRequest, 'membership'>,
  place: Place,
): z.infer<typeof groupPlaceSchema> {
  const hidden = membership.role !== 'owner' && { metadata: undefined, peopleTag: undefined };
  return { ...place, ...hidden, version: versionOf(place) };
}
