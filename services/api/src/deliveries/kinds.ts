import { GROUP_KINDS, heldKinds, missingOperatorKeys, requireDestination } from '@sojourn/delivery';
import { KINDS } from '@sojourn/destinations/kinds';
import { DELIVERY_EVENTS, type Kind, type KindName } from '@sojourn/destinations/port';
import {
  EXAMPLE_FACTS,
  MAX_TEMPLATE_CHARACTERS,
  renderMessage,
  TEMPLATE_VARIABLES,
} from '@sojourn/destinations/template';
import { requirePlace } from '@sojourn/places';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { id } from '../http/schemas.ts';
import { settingValue } from './destination-views.ts';
import { kindName } from './views.ts';

const PLAIN_TEMPLATE = 'Checked in at {{ place }}.';

const fieldSchema = z
  .object({
    name: z.string(),
    title: z.string(),
    description: z.string().nullable(),
    type: z.enum(['text', 'secret', 'number', 'switch', 'choice']),
    required: z.boolean(),
    default: settingValue.nullable(),
    choices: z.array(z.string()),
    isAddress: z.boolean().describe('Changing it drops the stored secrets, and any connection or confirmation.'),
  })
  .meta({ id: 'SettingField' });

const kindSchema = z
  .object({
    kind: kindName,
    title: z.string(),
    description: z.string(),
    audience: z.string().describe('Who sees a check-in there. A destination has its own, exact, `audience`.'),
    fields: z.array(fieldSchema).describe('Sent beside `kind` when adding one, and under `settings` when changing it.'),
    connects: z.enum(['at-once', 'oauth', 'confirmation', 'browser']),
    missingOperatorKeys: z.array(z.string()).describe('E-mail works without them through a server of your own.'),
    held: z.boolean().describe('The operator is holding its deliveries.'),
    events: z.array(z.enum(DELIVERY_EVENTS)),
    carriesTime: z.boolean().describe('It also gets visits that were found late.'),
    takesNotices: z.boolean(),
    departuresAreOptional: z.boolean().describe('It gets departures only with `sendsDepartures`.'),
    forGroups: z.boolean().describe('A group can have one.'),
    canUndo: z.boolean(),
    hasSecret: z.boolean(),
    venues: z.enum(['none', 'optional', 'required']),
    searchesVenues: z.boolean(),
    defaultTemplate: z.string().nullable().describe('Null where it takes no template.'),
  })
  .meta({ id: 'DestinationKind' });

const kindsReply = z.object({
  items: z.array(kindSchema),
  templateVariables: z.array(z.object({ name: z.string(), description: z.string() })),
});

const previewBody = z.strictObject({
  template: z.string().max(MAX_TEMPLATE_CHARACTERS).optional().describe('Without it, the one that would be used.'),
  destinationId: id.optional(),
  placeId: id.optional(),
});

const previewReply = z
  .object({
    text: z.string(),
    cameOutEmpty: z.literal(true).optional().describe('The template says nothing, so `text` is the default.'),
  })
  .meta({ id: 'MessagePreview' });

function fieldsOf({ settings, addressFields = [] }: Kind): z.infer<typeof fieldSchema>[] {
  const { properties = {}, required = [] } = z.toJSONSchema(settings, { io: 'input' });
  return Object.entries(properties as Record<string, z.core.JSONSchema.JSONSchema>).map(([name, field]) => {
    const plainType = ({ integer: 'number', boolean: 'switch' } as const)[String(field.type)] ?? 'text';
    return {
      name,
      title: field.title ?? name,
      description: field.description ?? null,
      type: (field.writeOnly && 'secret') || (field.enum && 'choice') || plainType,
      required: required.includes(name),
      default: (field.default as string | undefined) ?? null,
      choices: field.enum?.map(String) ?? [],
      isAddress: addressFields.includes(name),
    };
  });
}

export const kindRoutes: Routes = (api, { store, clock, config }) => {
  api.get('/destination-kinds', {
    schema: { summary: 'Describe each kind of destination', response: { 200: kindsReply } },
    async handler() {
      const held = await heldKinds(store);
      const items = (Object.entries(KINDS) as [KindName, Kind][]).map(
        ([name, kind]): z.infer<typeof kindSchema> => ({
          kind: name,
          title: kind.title,
          description: kind.description,
          audience: kind.usualAudience,
          fields: fieldsOf(kind),
          connects:
            (kind.oauth && 'oauth') || (kind.recipient && 'confirmation') || (kind.isBrowser && 'browser') || 'at-once',
          missingOperatorKeys: missingOperatorKeys(kind, {}, config.env),
          held: held.includes(name),
          events: kind.events,
          carriesTime: kind.carriesTime,
          takesNotices: kind.events.includes('notice'),
          departuresAreOptional: kind.departuresAreOptional ?? false,
          forGroups: GROUP_KINDS.includes(name),
          canUndo: 'undo' in kind,
          hasSecret: 'newSecret' in kind,
          venues: kind.venues ?? 'none',
          searchesVenues: 'searchVenues' in kind,
          defaultTemplate: kind.defaultTemplate ?? null,
        }),
      );
      const templateVariables = Object.entries(TEMPLATE_VARIABLES).map(([name, description]) => ({
        name,
        description,
      }));
      return { items, templateVariables };
    },
  });

  api.post('/message-preview', {
    schema: {
      summary: 'Show what a template would say',
      body: previewBody,
      response: { 200: previewReply },
    },
    async handler({ user, body: { template, destinationId, placeId } }) {
      const destination = destinationId ? await requireDestination(store, user.id, destinationId) : undefined;
      const place = placeId ? await requirePlace(store, user.id, placeId) : undefined;
      const kind = destination && KINDS[destination.kind];
      const standard = kind?.defaultTemplate ?? PLAIN_TEMPLATE;
      const here = place && { place: place.name, timeZone: place.timeZone, arrivedAt: clock.now() };
      const facts = { ...EXAMPLE_FACTS, name: user.name, ...here };
      const render = (chosen: string): Promise<string> =>
        renderMessage(user.id, chosen, facts, { asText: kind?.asText });
      const text = await render(template || place?.message || destination?.template || standard);
      return text ? { text } : { text: await render(standard), cameOutEmpty: true as const };
    },
  });
};
