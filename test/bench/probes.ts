import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../support/wait.ts';
import { seededRandom } from './measure.ts';
import { addPhones, sendInTurn, uploadOf } from './phones.ts';

const GAP_MS = 25;
/** Enough for a load of 50 s. */
const MOST_A_LOAD = 2000;

/** Users whose one fix checks them in at once, to time the way from fix to webhook. */
export class Probes {
  #unused = [];
  #random = seededRandom(2);

  constructor(platform, url, receiver) {
    Object.assign(this, { platform, url, receiver });
  }

  /** Milliseconds for each of `count` probes. */
  async alone(count) {
    await this.#add(count, count);
    return this.#sendWhile((sent) => sent < count);
  }

  /** Milliseconds for each probe that left while `load` ran. */
  async during(load) {
    await this.#add(MOST_A_LOAD, MOST_A_LOAD * 1.25);
    let isOver = false;
    const loading = load().finally(() => {
      isOver = true;
    });
    return (await Promise.all([this.#sendWhile(() => !isOver), loading]))[0];
  }

  async #add(least, upTo) {
    if (this.#unused.length >= least) return;
    const wanted = { count: upTo - this.#unused.length, placesEach: 1, dwell: 0, webhookUrl: this.receiver.url };
    this.#unused.push(...(await addPhones(this.platform, { ...wanted, random: this.#random })));
  }

  /** Probes leave on time however slow the last one is, so a stall counts for all whom it would meet. */
  async #sendWhile(goesOn) {
    const [sentAt, delays] = [new Map(), []];
    this.receiver.onCheckin = (userId) => sentAt.has(userId) && delays.push(performance.now() - sentAt.get(userId));
    for (; goesOn(sentAt.size); await sleep(GAP_MS)) {
      const phone = this.#unused.pop();
      if (!phone) throw new Error('A load outlasted the probes.');
      sentAt.set(phone.userId, performance.now());
      void sendInTurn(this.url, [uploadOf(phone, { metresAway: 0, time: Date.now() })]);
    }
    await until('every probe’s check-in', () => delays.length >= sentAt.size);
    return delays;
  }
}
