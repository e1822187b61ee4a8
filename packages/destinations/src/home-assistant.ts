import { isoTime } from '@sojourn/core/time';
import type { BrokerMessage } from './broker.ts';
import type { AttemptContext, CheckIn, Connection, Whereabouts } from './port.ts';
import { oneLine } from './template.ts';

const USER_EVENTS = ['arrival', 'departure', 'trial', 'test'];
const MEMBER_EVENTS = ['arrival', 'departure', 'missed'];

/** One person, as Home Assistant knows them. */
interface Device {
  name: string;
  eventTypes: string[];
  id: string;
  topic: string;
  discoveryPrefix: string;
}

type Prefixed = Connection<{ topic: string; discoveryPrefix: string }>;

export function userDevice({ settings: { topic, discoveryPrefix }, destinationId }: Prefixed): Device {
  const id = `sojourn_${destinationId}`;
  return { name: 'Sojourn', eventTypes: USER_EVENTS, id, topic: `${topic}/${destinationId}`, discoveryPrefix };
}

/** The name goes only into a payload, so that it cannot shape a topic. */
export function memberDevice(connection: Prefixed, key: string, name = ''): Device {
  const { id, topic, discoveryPrefix } = userDevice(connection);
  const named = { name: oneLine(name), eventTypes: MEMBER_EVENTS };
  return { ...named, id: `${id}_${key}`, topic: `${topic}/${key}`, discoveryPrefix };
}

/**
 * The discovery messages. They are retained, and sent again with every event, so that Home Assistant finds the entities
 * after it or the broker restarts.
 */
function discovery({ name, eventTypes, id, topic, discoveryPrefix }: Device): BrokerMessage[] {
  const place = `${topic}/place`;
  const entities = {
    sensor: {
      name: 'Place',
      state_topic: place,
      value_template: '{{ value_json.place }}',
      json_attributes_topic: place,
    },
    event: { name: 'Visit', state_topic: `${topic}/event`, event_types: eventTypes },
  };
  const shared = { device: { identifiers: [id], name }, origin: { name: 'Sojourn' } };
  return Object.entries(entities).map(([component, entity]) => ({
    topic: `${discoveryPrefix}/${component}/${id}/config`,
    payload: { ...entity, ...shared, unique_id: `${id}_${component}` },
    retain: true,
  }));
}

function placeFacts(place: Pick<CheckIn['place'], 'id' | 'name' | 'kind' | 'credit'>): object {
  return { place: oneLine(place.name), place_id: place.id, place_kind: place.kind ?? 'place', credit: place.credit };
}

function placeMessage({ topic }: Device, here: Whereabouts): BrokerMessage {
  // Home Assistant shows null as unknown, which does not trigger automations that wait for "away".
  const payload =
    typeof here === 'string'
      ? { place: here === 'away' ? here : null, place_id: null }
      : {
          ...placeFacts(here.place),
          latitude: here.place.lat,
          longitude: here.place.lon,
          since: isoTime(here.arrivedAt),
        };
  return { topic: `${topic}/place`, payload, retain: true };
}

export function showing(device: Device, here: Whereabouts): BrokerMessage[] {
  return [...discovery(device), placeMessage(device, here)];
}

/** Home Assistant removes a device once its last entity has gone. */
export function removing(device: Device): BrokerMessage[] {
  return [placeMessage(device, 'unknown'), ...discovery(device)].map((message) => ({ ...message, payload: null }));
}

export function eventMessage({ topic }: Device, { key, post }: AttemptContext): BrokerMessage {
  const { event, checkIn, news, createdAt, text } = post;
  const time = (event === 'departure' ? checkIn?.leftAt : checkIn?.arrivedAt) ?? news?.missed?.by ?? createdAt;
  const place = checkIn?.place ?? news?.missed?.place;
  const facts = {
    checkin_id: checkIn?.id,
    number: checkIn?.number,
    ...(place && placeFacts(place)),
    note: checkIn?.note,
    ...(news && { user_id: news.person.id, weak: checkIn?.weak, late: checkIn?.late }),
  };
  // A trial has its own event type, so that it cannot trigger an automation such as unlocking a door.
  const type = checkIn?.trial ? 'trial' : event;
  const payload = { event_type: type, id: key, time: isoTime(time), message: text, ...facts };
  return { topic: `${topic}/event`, payload, retain: false };
}
