import { existsSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { connectAsync } from 'mqtt';
import { freePorts } from '../../infra/test-servers/ports.ts';
import { requireProgram } from '../../infra/test-servers/programs.ts';
import { Server } from '../../infra/test-servers/server.ts';
import { until } from '../support/wait.ts';

/** A real Mosquitto that keeps sessions on disk. It also has a WebSocket port, and one that rejects every client. */
export async function startMosquitto() {
  const [port, webSocketPort, lockedPort] = await freePorts(3);
  const words = (folder) => {
    const lines = [`user ${userInfo().username}`, 'per_listener_settings true', 'set_tcp_nodelay true'];
    lines.push('persistence true', `persistence_location ${folder}/`, 'max_queued_messages 0');
    lines.push(`listener ${port} 127.0.0.1`, 'allow_anonymous true');
    lines.push(`listener ${lockedPort} 127.0.0.1`, 'allow_anonymous false');
    lines.push(
      `listener ${webSocketPort} 127.0.0.1`,
      'protocol websockets',
      'socket_domain ipv4',
      'allow_anonymous true',
    );
    writeFileSync(join(folder, 'mosquitto.conf'), `${lines.join('\n')}\n`);
    return [...requireProgram('mosquitto'), '-c', join(folder, 'mosquitto.conf')];
  };
  const server = await Server.launch({ port, url: `mqtt://127.0.0.1:${port}`, words, ready: /running/ });
  return {
    server,
    connection: { kind: 'owntracks-mqtt', url: server.url },
    webSocketUrl: `ws://127.0.0.1:${webSocketPort}/mqtt`,
    lockedUrl: `mqtt://127.0.0.1:${lockedPort}`,
    /** As the app does by default: at least once, and retained. */
    async publish(topic, messages, options) {
      const phone = await connectAsync(server.url, { reconnectPeriod: 0 });
      for (const message of messages) {
        const payload = typeof message === 'string' ? message : JSON.stringify(message);
        await phone.publishAsync(topic, payload, { qos: 1, retain: true, ...options });
      }
      await phone.endAsync();
    },
    /** Writes its sessions to disk, as it does every half hour. Works once. */
    async save() {
      process.kill(server.pid, 'SIGUSR1');
      await until('Mosquitto to save', () => existsSync(join(server.folder, 'mosquitto.db')));
    },
    /** Takes the session over, so ask only once its client has gone. */
    async hasSession(clientId) {
      const client = await connectAsync(server.url, { clientId, clean: false, reconnectPeriod: 0 });
      await client.endAsync();
      return client.connackPacket.sessionPresent;
    },
  };
}
