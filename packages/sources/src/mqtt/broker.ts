import { type Broker, REVOKED_CODES } from '@sojourn/runtime/mqtt-client';
import { describeNetworkFault } from '@sojourn/runtime/network-fault';
import type { Connection, Failure } from '../poll/ask.ts';
import type { MQTT_KIND } from '../poll/trackers.ts';
import { ownTracks } from '../push/owntracks.ts';
import { type Contents, contentsOf } from '../push/protocol.ts';

export type BrokerConnection = Connection<typeof MQTT_KIND>;

/** How a broker answers a version that it does not speak, in MQTT 3 and in MQTT 5. */
const WRONG_VERSION_CODES = [1, 132];

/** Reads an `mqtt://`, `mqtts://`, `ws://` or `wss://` address. */
export function brokerOf({ url, username, password }: Pick<Connection, 'url' | 'username' | 'password'>): Broker {
  const { protocol, hostname, port, pathname } = new URL(url);
  return {
    host: hostname.replace(/^\[|\]$/g, ''),
    port: port ? Number(port) : undefined,
    tls: protocol === 'mqtts:' || protocol === 'wss:',
    webSocketPath: protocol.startsWith('ws') ? pathname : undefined,
    username,
    password,
  };
}

/** Whether the broker has answered a request to subscribe with a refusal. */
export function isSubscriptionRefused(error: unknown): boolean {
  return (error as { packet?: { cmd?: string } }).packet?.cmd === 'suback';
}

export function brokerFailure(error: unknown): Failure {
  const failure = (message: string, cause: Failure['cause'] = 'failed'): Failure => ({ ok: false, cause, message });
  const { code } = error as { code?: unknown };
  if (isSubscriptionRefused(error))
    return failure('The broker does not let this user read the topic, or /event below it. Check its access rules.');
  if (typeof code !== 'number') return failure(describeNetworkFault(error).replace('http://', 'mqtt://'));
  if (REVOKED_CODES.includes(code)) return failure('The broker rejected the credentials.', 'rejected');
  if (WRONG_VERSION_CODES.includes(code)) return failure('The broker does not speak MQTT 5. Update it.');
  return failure(`The exchange with the broker failed, with MQTT's reason code ${code}. Check the address and port.`);
}

/** A message on a broker is what the app would have posted. */
export function readPayload(payload: Buffer | string, { encryptionKey }: BrokerConnection, received: number): Contents {
  if (payload.length > ownTracks.maxBodyBytes) return contentsOf('too-large');
  return ownTracks.read({ body: payload.toString(), query: '', received, encryptionKey });
}
