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
  #timers = new Map();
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

  /** Phones that share a life share its fixes, as the generator's work is taken from the server's cores. */
  #fixOf(life, minute) {
    if (life.latest?.minute !== minute) life.latest = { minute, fix: life.fixAt(minute) };
    return life.latest.fix;
  }

  /** For the same reason, those that are due in one millisecond share a timer. */
  #until(time) {
    if (!this.#timers.has(time))
      this.#timers.set(
        time,
        sleep(time - Date.now()).then(() => this.#timers.delete(time)),
      );
    return this.#timers.get(time);
  }

  async #run(connection, phones, lane, beganAt, firstMinute) {
    for (let minute = 0; !this.#stopped; minute++) {
      for (let n = lane; n < phones.length && !this.#stopped; n += CONNECTIONS) {
        const [phone, dueAt] = [phones[n], beganAt + (minute + n / phones.length) * MINUTE];
        this.#dueAt[lane] = dueAt;
        if (dueAt > Date.now()) await this.#until(Math.ceil(dueAt));
        const upload = uploadAt(phone, this.#fixOf(phone.life, firstMinute + minute), dueAt);
        phone.takenAt = dueAt;
        while (!(await connection.send(upload))) await sleep(RETRY_MS);
        phone.accepted = (phone.accepted ?? 0) + 1;
        this.accepted++;
      }
    }
    connection.close();
  }
}
