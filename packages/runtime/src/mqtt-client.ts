import { isIP, isIPv6 } from 'node:net';
import type { IClientOptions, MqttClient } from 'mqtt';
import type { HostGuard } from './host-guard.ts';
import { socketError } from './network-fault.ts';

/** MQTT 5's reason codes for a wrong password, not authorised and banned. */
export const REVOKED_CODES = [134, 135, 138];
/** A broker drops a larger message, and does not send it. */
const MAX_PACKET_BYTES = 4 * 1024 * 1024;

export interface Broker {
  host: string;
  port?: number;
  tls: boolean;
  /** With this, MQTT goes over a WebSocket. */
  webSocketPath?: string;
  username?: string;
  password?: string;
}

export interface BrokerLink {
  client: MqttClient;
  /** Rejects once the connection has failed or closed, or its time is up. */
  broken: Promise<never>;
  /** Resolves once the broker has accepted the connection, or rejects as `broken` does. */
  accepted: Promise<unknown>;
  /** Lets the connection last. */
  cancelTimeout(): void;
  close(): void;
}

export function portOf({ port, tls, webSocketPath }: Broker): number {
  if (webSocketPath !== undefined) return port ?? (tls ? 443 : 80);
  return port ?? (tls ? 8883 : 1883);
}

function bracketed(host: string): string {
  return isIPv6(host) ? `[${host}]` : host;
}

function transportTo(address: string, broker: Broker): IClientOptions {
  const { host, tls, webSocketPath: path } = broker;
  const [port, servername] = [portOf(broker), isIP(host) ? undefined : host];
  if (path === undefined) return { protocol: tls ? 'mqtts' : 'mqtt', host: address, port, servername };
  const wsOptions = { servername, headers: { host: `${bracketed(host)}:${port}` }, maxPayload: 2 * MAX_PACKET_BYTES };
  return { protocol: tls ? 'wss' : 'ws', host: bracketed(address), port, path, wsOptions };
}

/** The library buffers a packet whole before it checks the size, and keeps any of QoS 2, which is never asked for. */
function limitMemory(client: MqttClient): void {
  let unparsedBytes = 0;
  client.on('packetreceive', (packet) => {
    unparsedBytes = 0;
    if (packet.cmd === 'publish' && packet.qos === 2) client.stream.destroy();
  });
  client.stream.on('data', (chunk: Buffer) => {
    unparsedBytes += chunk.length;
    if (unparsedBytes > 2 * MAX_PACKET_BYTES) client.stream.destroy();
  });
}

/** Starts one connection, to an address that the guard permits. It never reconnects. */
export async function openBroker(
  guard: HostGuard,
  broker: Broker,
  { timeoutMs, ...options }: IClientOptions & { timeoutMs: number },
): Promise<BrokerLink> {
  const [{ connect }, address] = await Promise.all([import('mqtt'), guard.addressOf(broker.host, portOf(broker))]);
  const client = connect({
    ...options,
    ...transportTo(address, broker),
    username: broker.username,
    password: broker.password,
    // Version 3.1.1 acknowledges a publish that the broker's rules forbid.
    protocolVersion: 5,
    properties: { ...options.properties, maximumPacketSize: MAX_PACKET_BYTES },
    reconnectPeriod: 0,
  });
  limitMemory(client);
  let deadline: NodeJS.Timeout | undefined;
  const broken = new Promise<never>((_, reject) => {
    client.on('error', reject).on('close', () => setImmediate(reject, socketError('ECONNRESET')));
    deadline = setTimeout(reject, timeoutMs, socketError('ETIMEDOUT'));
  });
  return {
    client,
    broken,
    accepted: Promise.race([broken, new Promise((resolve) => client.once('connect', resolve))]),
    cancelTimeout: () => clearTimeout(deadline),
    close() {
      clearTimeout(deadline);
      client.end(true);
      client.stream.destroy();
    },
  };
}
