import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE } from '@sojourn/core/time';
import { Connection, uploadAt } from './phones.ts';

/** As a proxy would keep to the collector. */
const CONNECTIONS = 256;
const RETRY_MS = 500;

/**
 * Each phone reports once a minute, in turn, on time however slow the server is. One that gets no 200 keeps its fix and
 * sends it again. `phone.takenAt` is when its latest fix was due, and `phone.accepted` counts its fixes.
 */
export class Traffic {
  accepted = 0;
  #stopped = false;
  #dueAt = [];
  #lanes;

  /** Minute 0 of the phones' lives was at `startAt`. */
  constructor(url, phones, startAt) {
    this.#lanes = Array.from({ length: Math.min(CONNECTIONS, phones.length) }, (_, lane) =>
      this.#run(new Connection(url), phones, lane, Date.now(), Math.floor((Date.now() - startAt) / MINUTE)),
    );
  }

  /** How long the oldest fix that is not yet accepted has waited. */
  get behindMs() {
    return Math.max(0, Date.now() - Math.min(...this.#dueAt));
  }

  async stop() {
    this.#stopped = true;
    await Promise.all(this.#lanes);
  }

  async #run(connection, phones, lane, beganAt, firstMinute) {
    for (let minute = 0; !this.#stopped; minute++) {
      for (let n = lane; n < phones.length && !this.#stopped; n += CONNECTIONS) {
        const [phone, dueAt] = [phones[n], beganAt + (minute + n / phones.length) * MINUTE];
        this.#dueAt[lane] = dueAt;
        if (dueAt > Date.now()) await sleep(dueAt - Date.now());
        const upload = uploadAt(phone, phone.life.fixAt(firstMinute + minute), dueAt);
        phone.takenAt = dueAt;
        while (!(await connection.send(upload))) await sleep(RETRY_MS);
        phone.accepted = (phone.accepted ?? 0) + 1;
        this.accepted++;
      }
    }
    connection.close();
  }
}
