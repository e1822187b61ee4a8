import { portOf } from '@sojourn/runtime/mqtt-client';
import { z } from 'zod';
import { type BrokerMessage, publish } from '../broker.ts';
import { SendFailure } from '../failure.ts';
import { hostField, portField, secretField, textField } from '../fields.ts';
import { eventMessage, memberDevice, removing, showing, userDevice } from '../home-assistant.ts';
import {
  type AttemptContext,
  type Connection,
  type GroupWhereabouts,
  isGroupWhereabouts,
  type Kind,
  type Whereabouts,
} from '../port.ts';

const AUDIENCE = 'Whoever your broker lets subscribe. Mark it as seen by others if your household reads it.';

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

function retained(connection: MqttConnection, here: Whereabouts | GroupWhereabouts): BrokerMessage[] {
  if (!isGroupWhereabouts(here)) return showing(userDevice(connection), here);
  return [
    ...here.gone.flatMap((key) => removing(memberDevice(connection, key))),
    ...here.members.flatMap(({ key, name, here }) => showing(memberDevice(connection, key, name), here)),
  ];
}

/** The place goes first, so that an automation which the event starts finds it. */
async function messagesOf(attempt: MqttAttempt): Promise<BrokerMessage[]> {
  const [here, { news }] = [await attempt.whereabouts(), attempt.post];
  if (!news) return [...retained(attempt, here), eventMessage(userDevice(attempt), attempt)];
  const member = isGroupWhereabouts(here) && here.members.find(({ id }) => id === news.person.id);
  if (!member) throw new SendFailure('refused', 'That person is no longer shown here.');
  const device = memberDevice(attempt, member.key, member.name);
  return [...showing(device, member.here), eventMessage(device, attempt)];
}

export const mqtt: Kind<MqttAttempt['settings']> = {
  title: 'MQTT and Home Assistant',
  description: 'Your current place and an event for each arrival and departure, which Home Assistant discovers.',
  settings,
  addressFields: ['host'],
  usualAudience: AUDIENCE,
  audience: () => ({ seenByOthers: false, words: AUDIENCE }),
  carriesTime: false,
  events: ['arrival', 'departure', 'test', 'missed'],
  deduplicatesForMs: 0,
  defaultTemplate: 'Checked in at {{ place }}.',
  host: (broker) => ({ field: 'host', target: { host: broker.host, port: portOf(broker) } }),

  async send(attempt) {
    await publish(attempt, await messagesOf(attempt));
    return {};
  },

  currentPlace: {
    fields: ['host', 'port', 'topic', 'discoveryPrefix'],
    show: (connection, here) => publish(connection, retained(connection, here)),
    clear(connection, memberKeys) {
      const devices = [userDevice(connection), ...memberKeys.map((key) => memberDevice(connection, key))];
      return publish(connection, devices.flatMap(removing));
    },
  },

  undo: async (attempt) => publish(attempt, retained(attempt, await attempt.whereabouts())),
  verify: (connection) => publish(connection, []),
};
