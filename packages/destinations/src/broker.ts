import { messageOf } from '@sojourn/runtime/errors';
import { type Broker, openBroker, REVOKED_CODES } from '@sojourn/runtime/mqtt-client';
import { describeNetworkFault } from '@sojourn/runtime/network-fault';
import { beforePosting, type FailureOutcome, SendFailure } from './failure.ts';
import type { Connection } from './port.ts';

const FIRST_REFUSAL_CODE = 128;
/** MQTT 5's reason codes for busy, too fast and over quota. */
const LIMITED_CODES = [137, 150, 151, 159];

export interface BrokerMessage {
  topic: string;
  /** Null removes a retained message. */
  payload: object | null;
  /** A retained message overwrites the last, so sending it twice does no harm. Any other is an event. */
  retain: boolean;
}

function outcomeOf(code: unknown, isEventSent: boolean): FailureOutcome {
  if (typeof code !== 'number' || code < FIRST_REFUSAL_CODE) return isEventSent ? 'unknown' : 'not-sent';
  if (REVOKED_CODES.includes(code)) return 'revoked';
  if (LIMITED_CODES.includes(code)) return 'rate-limited';
  return isEventSent ? 'refused' : 'not-sent';
}

/** Publishes in order, over a connection of its own. Any event must come last. */
export async function publish(connection: Connection<Broker>, messages: BrokerMessage[]): Promise<void> {
  const { guard, settings, timeoutMs } = connection;
  const { client, broken, accepted, close } = await beforePosting(openBroker(guard, settings, { timeoutMs }));
  let isEventSent = false;
  try {
    await accepted;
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
    close();
  }
}
