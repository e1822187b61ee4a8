import { isIP } from 'node:net';
import { messageOf } from '@sojourn/runtime/errors';
import { describeNetworkFault, socketError } from '@sojourn/runtime/network-fault';
import { permittedAddress } from './address.ts';
import { type FailureOutcome, SendFailure } from './failure.ts';
import type { Connection } from './port.ts';

const FIRST_REFUSAL_CODE = 128;
/** MQTT 5's reason codes for a wrong password, not authorised and banned. */
const REVOKED_CODES = [134, 135, 138];
/** Its codes for busy, too fast and over quota. */
const LIMITED_CODES = [137, 150, 151, 159];

export interface Broker {
  host: string;
  port?: number;
  tls: boolean;
  username?: string;
  password?: string;
}

export interface BrokerMessage {
  topic: string;
  /** Null removes a retained message. */
  payload: object | null;
  /** A retained message overwrites the last, so sending it twice does no harm. Any other is an event. */
  retain: boolean;
}

export function portOf({ port, tls }: Broker): number {
  return port ?? (tls ? 8883 : 1883);
}

function outcomeOf(code: unknown, isEventSent: boolean): FailureOutcome {
  if (typeof code !== 'number' || code < FIRST_REFUSAL_CODE) return isEventSent ? 'unknown' : 'not-sent';
  if (REVOKED_CODES.includes(code)) return 'revoked';
  if (LIMITED_CODES.includes(code)) return 'rate-limited';
  return isEventSent ? 'refused' : 'not-sent';
}

/** Publishes in order, over a connection of its own. Any event must come last. */
export async function publish(connection: Connection<Broker>, messages: BrokerMessage[]): Promise<void> {
  const { host, tls, username, password } = connection.settings;
  const port = portOf(connection.settings);
  const [{ connect }, address] = await Promise.all([import('mqtt'), permittedAddress(connection, host, port)]);
  const client = connect({
    protocol: tls ? 'mqtts' : 'mqtt',
    host: address,
    port,
    servername: isIP(host) ? undefined : host,
    username,
    password,
    // Version 3.1.1 acknowledges a publish that the broker's rules forbid.
    protocolVersion: 5,
    reconnectPeriod: 0,
  });
  let deadline: NodeJS.Timeout | undefined;
  const broken = new Promise<never>((_, reject) => {
    client.on('error', reject).on('close', () => setImmediate(reject, socketError('ECONNRESET')));
    deadline = setTimeout(reject, connection.timeoutMs, socketError('ETIMEDOUT'));
  });
  let isEventSent = false;
  try {
    await Promise.race([broken, new Promise((resolve) => client.once('connect', resolve))]);
    for (const { topic, payload, retain } of messages) {
      isEventSent = !retain;
      await Promise.race([
        broken,
        client.publishAsync(topic, payload ? JSON.stringify(payload) : '', { qos: 1, retain }),
      ]);
    }
    await Promise.race([broken, client.endAsync()]).catch(() => {});
  } catch (error) {
    const { code } = error as { code?: unknown };
    const words = typeof code === 'number' ? `The broker failed: ${messageOf(error)}` : describeNetworkFault(error);
    throw new SendFailure(outcomeOf(code, isEventSent), words);
  } finally {
    clearTimeout(deadline);
    client.end(true);
    client.stream.destroy();
  }
}
