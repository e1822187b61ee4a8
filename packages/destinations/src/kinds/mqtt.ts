import { isoTime } from '@sojourn/core/time';
import { portOf } from '@sojourn/runtime/mqtt-client';
import { z } from 'zod';
import { type BrokerMessage, publish } from '../broker.ts';
import { hostField, portField, secretField, textField } from '../fields.ts';
import type { AttemptContext, CheckIn, Connection, Kind, Whereabouts } from '../port.ts';
import { oneLine } from '../template.ts';

const AUDIENCE = 'Whoever your broker lets subscribe. Mark it as seen by others if your household reads it.';
const EVENT_TYPES = ['arrival', 'departure', 'trial', 'test'];

function topicField(): z.ZodString {
  return textField().regex(/^[\w-]+(\/[\w-]+)*$/, 'must be letters, digits, - or _, with / between levels');
}

const settings = z.strictObject({
  host: hostField().meta({ title: 'Broker' }),
  port: portField().optional().meta({ title: 'Port', description: '1883 by default, or 8883 with TLS.' }),
  tls: z.boolean().default(false).meta({ title: 'Use TLS' }),
  username: textField().optional().meta({ title: 'User name' }),
  password: secretField('Password'),
  topic: topicField().default('sojourn').meta({ title: 'Topic prefix' }),
  discoveryPrefix: topicField().default('homeassistant').meta({ title: "Home Assistant's discovery prefix" }),
});
type MqttConnection = Connection<z.infer<typeof settings>>;
type MqttAttempt = AttemptContext<z.infer<typeof settings>>;

function topicOf({ settings, destinationId }: MqttConnection, leaf: 'place' | 'event'): string {
  return `${settings.topic}/${destinationId}/${leaf}`;
}

/**
 * Home Assistant's discovery messages. They are retained, and sent again with every event, so that it finds the
 * entities after it or the broker restarts.
 */
function discovery(attempt: MqttConnection): BrokerMessage[] {
  const id = `sojourn_${attempt.destinationId}`;
  const place = topicOf(attempt, 'place');
  const entities = {
    sensor: {
      name: 'Place',
      state_topic: place,
      value_template: '{{ value_json.place }}',
      json_attributes_topic: place,
    },
    event: { name: 'Visit', state_topic: topicOf(attempt, 'event'), event_types: EVENT_TYPES },
  };
  const shared = { device: { identifiers: [id], name: 'Sojourn' }, origin: { name: 'Sojourn' } };
  return Object.entries(entities).map(([component, entity]) => ({
    topic: `${attempt.settings.discoveryPrefix}/${component}/${id}/config`,
    payload: { ...entity, ...shared, unique_id: `${id}_${component}` },
    retain: true,
  }));
}

function placeFacts({ place }: CheckIn): object {
  return { place: oneLine(place.name), place_id: place.id, place_kind: place.kind ?? 'place', credit: place.credit };
}

function placeMessage(connection: MqttConnection, here: Whereabouts): BrokerMessage {
  // Home Assistant shows null as unknown, which does not trigger automations that wait for "away".
  const payload =
    typeof here === 'string'
      ? { place: here === 'away' ? here : null, place_id: null }
      : {
          ...placeFacts(here),
          latitude: here.place.lat,
          longitude: here.place.lon,
          since: isoTime(here.arrivedAt),
        };
  return { topic: topicOf(connection, 'place'), payload, retain: true };
}

function event(attempt: MqttAttempt): BrokerMessage {
  const { event, checkIn, createdAt, text } = attempt.post;
  const time = (event === 'departure' ? checkIn?.leftAt : checkIn?.arrivedAt) ?? createdAt;
  const facts = checkIn && {
    checkin_id: checkIn.id,
    number: checkIn.number,
    ...placeFacts(checkIn),
    note: checkIn.note,
  };
  // A trial has its own event type, so that it cannot trigger an automation such as unlocking a door.
  const type = checkIn?.trial ? 'trial' : event;
  const payload = { event_type: type, id: attempt.key, time: isoTime(time), message: text, ...facts };
  return { topic: topicOf(attempt, 'event'), payload, retain: false };
}

export const mqtt: Kind<MqttAttempt['settings']> = {
  title: 'MQTT and Home Assistant',
  description: 'Your current place and an event for each arrival and departure, which Home Assistant discovers.',
  settings,
  addressFields: ['host'],
  usualAudience: AUDIENCE,
  audience: () => ({ seenByOthers: false, words: AUDIENCE }),
  carriesTime: false,
  events: ['arrival', 'departure', 'test'],
  deduplicatesForMs: 0,
  defaultTemplate: 'Checked in at {{ place }}.',
  host: (broker) => ({ field: 'host', target: { host: broker.host, port: portOf(broker) } }),

  async send(attempt) {
    await publish(attempt, [...discovery(attempt), placeMessage(attempt, await attempt.whereabouts()), event(attempt)]);
    return {};
  },

  currentPlace: {
    fields: ['host', 'port', 'topic', 'discoveryPrefix'],
    show: (connection, here) => publish(connection, [...discovery(connection), placeMessage(connection, here)]),
    clear(connection) {
      const kept = [placeMessage(connection, 'unknown'), ...discovery(connection)];
      return publish(
        connection,
        kept.map((message) => ({ ...message, payload: null })),
      );
    },
  },

  undo: async (attempt) => publish(attempt, [placeMessage(attempt, await attempt.whereabouts())]),
  verify: (connection) => publish(connection, []),
};
