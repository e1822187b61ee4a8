import { setTimeout as sleep } from 'node:timers/promises';
import { HOUR, MINUTE, SECOND } from '@sojourn/core/time';
import { deliveries, deliveryKey } from '@sojourn/delivery';
import { east } from '../support/phone.ts';
import { until } from '../support/wait.ts';

const STOP_SPACING_METRES = 150;
const WALK_MS = 4 * SECOND;
const COMMUTE_METRES = 2880;
const STAY_MINUTES = 11;
const BACKLOG_MS = 70 * HOUR;
const UPLOAD_PAUSE_MS = 400;

/** A user with a webhook, and a phone that sends each fix until a collector acknowledges it. */
class Person {
  /** The times of the fixes that got a 200. */
  acknowledged = [];
  /** The places at which a check-in is owed, in order. */
  stops = [];
  refusals = 0;

  constructor(user, world) {
    Object.assign(this, { user, world });
  }

  async furnish(places) {
    const { user, world } = this;
    await user.post('places/add-many', { items: places });
    this.webhook = await user.post('destinations', { kind: 'webhook', url: world.receiver.url });
    const { username, password } = await user.post('devices', { name: 'Phone' });
    this.authorization = `Basic ${btoa(`${username}:${password}`)}`;
  }

  async report(time, { lat, lon }, speed = 0) {
    const body = JSON.stringify({ _type: 'location', tst: time / SECOND, lat, lon, acc: 8, vel: speed * 3.6 });
    const headers = { authorization: this.authorization, 'content-type': 'application/json' };
    const collectors = this.world.fleet.running('collector');
    for (let tries = this.acknowledged.length; !this.world.isOver; tries++) {
      const request = { method: 'POST', headers, body, signal: AbortSignal.timeout(15 * SECOND) };
      const status = await fetch(`${collectors[tries % collectors.length].url}/ingest/owntracks`, request)
        .then((reply) => reply.text().then(() => reply.status))
        .catch(() => null);
      if (status === 200) return void this.acknowledged.push(time);
      if (status === 503) this.refusals++;
      else if (status !== null) throw new Error(`A good fix got ${status}, on which a phone may drop it.`);
      await sleep(200);
    }
  }
}

/** Uploads three days of going to and fro, a few fixes a second, and never waits for the result. */
export class Commuter extends Person {
  furnish() {
    const place = (name, metres) => ({ name, radius: 75, cooldown: 0, ...east(metres) });
    return super.furnish([place('Home', 0), place('Work', COMMUTE_METRES)]);
  }

  async live() {
    let time = Math.floor((Date.now() - BACKLOG_MS) / MINUTE) * MINUTE;
    const step = async (metres, speed) => {
      time += MINUTE;
      await this.report(time, east(metres, (time / MINUTE) % 3), speed);
      if (!this.world.isWindingDown) await sleep(UPLOAD_PAUSE_MS);
    };
    for (let isHome = true; !this.world.isWindingDown && time < Date.now() - HOUR; isHome = !isHome) {
      const along = (share) => COMMUTE_METRES * (isHome ? share : 1 - share);
      this.stops.push(isHome ? 'Home' : 'Work');
      for (let minute = 0; minute < STAY_MINUTES; minute++) await step(along(0), 0);
      for (const share of [0.25, 0.5, 0.75]) await step(along(share), 12);
    }
  }
}

/** Uploads days of stays at no place, and confirms each while it is under way, tapping until there is a reply. */
export class Wanderer extends Person {
  async furnish() {
    await super.furnish([{ name: 'Home', ...east(-COMMUTE_METRES) }]);
    await this.user.patch(`destinations/${this.webhook.id}`, { sendsVenues: true });
    await this.user.patch('journal/settings', { elsewhere: 'ask' });
  }

  async #confirm(since, name) {
    const { user } = this;
    let stay = null;
    while (!this.world.isOver) {
      try {
        if (stay) return await user.post(`stays/${stay.id}/checkin`, { venue: { name } });
        const found = (await user.get('now')).stay;
        if (found && Date.parse(found.arrivedAt) >= since) stay = found;
      } catch (error) {
        if (/ gave 4\d\d/.test(error.message)) throw error;
      }
      await sleep(UPLOAD_PAUSE_MS);
    }
  }

  async live() {
    let time = Math.floor((Date.now() - BACKLOG_MS) / MINUTE) * MINUTE;
    const step = (metres, speed) => {
      time += MINUTE;
      return this.report(time, east(metres), speed);
    };
    for (let metres = 0; !this.world.isWindingDown && time < Date.now() - HOUR; metres += COMMUTE_METRES) {
      const [since, name] = [time, `Kiosk-${this.stops.length + 1}`];
      this.stops.push(name);
      for (let minute = 0; minute < STAY_MINUTES; minute++) await step(metres, 0);
      await this.#confirm(since, name);
      for (const share of [0.25, 0.5, 0.75]) await step(metres + COMMUTE_METRES * share, 12);
      if (!this.world.isWindingDown) await sleep(WALK_MS);
    }
  }
}

/**
 * Goes from stop to stop in real time, and is also mailed on arrival. Mail says "I am here", so it is rightly skipped
 * once the person has left: a walker stays until the mail has been dealt with, which leaves no excuse for a missing one.
 */
export class Walker extends Person {
  async furnish() {
    this.places = Array.from({ length: this.world.stopsEach }, (_, i) => ({
      name: `Stop-${i + 1}`,
      radius: 40,
      dwell: 0,
      ...east(i * STOP_SPACING_METRES),
    }));
    await super.furnish(this.places);
    const draft = { kind: 'email', to: this.user.email, template: 'Arrived at {{ place }}' };
    this.mail = await this.user.post('destinations', draft);
    const { text } = await until('a confirmation', () => this.world.mailbox.mails.find(({ to }) => to === draft.to));
    await this.user.post(/\/api\/v1\/(links\/confirmations\/\S+)/.exec(text)[1]);
  }

  mailFor(visitId) {
    const { id } = this.user;
    return this.world.store.get(deliveries, id, deliveryKey(id, visitId, 'arrival', this.mail.id));
  }

  async #isDealtWith(name) {
    const checkin = this.world.receiver.accepted().find((at) => at.userId === this.user.id && at.place.name === name);
    if (!checkin) return false;
    return ((await this.mailFor(checkin.id))?.state ?? 'waiting') !== 'waiting';
  }

  async live() {
    for (const place of this.places) {
      if (this.world.isWindingDown) return;
      this.stops.push(place.name);
      let isExpected = this.stops.length <= this.world.deadlinesEach;
      do {
        const time = Math.floor(Date.now() / SECOND) * SECOND;
        await this.report(time, place);
        if (isExpected) await this.world.household.expectAt(this, place.name, time);
        isExpected = false;
        await sleep(SECOND + 10);
      } while (!this.world.isOver && !(await this.#isDealtWith(place.name).catch(() => false)));
      if (!this.world.isWindingDown) await sleep(WALK_MS);
    }
  }
}
