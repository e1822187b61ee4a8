import { setTimeout as sleep } from 'node:timers/promises';
import { WEEKDAYS } from '@sojourn/core/geo';
import { SECOND } from '@sojourn/core/time';
import { expectations } from '@sojourn/groups';
import { newId } from '@sojourn/runtime/tokens';
import { east } from '../support/phone.ts';

const NO_FURTHER_DEADLINE = { by: '00:00', days: WEEKDAYS, daysOff: [{ from: '2000-01-01', to: '9999-12-31' }] };

/** A group whose places lie on the walkers' own. They share them all, and its owner follows each walker at each. */
export class Household {
  /** The ids of the expectations that were met, and of those that owe an alarm. */
  punctual = [];
  missed = [];

  constructor(world, owner, walkers) {
    Object.assign(this, { world, owner, walkers });
  }

  async furnish() {
    const { world, owner, walkers } = this;
    this.id = (await owner.user.post('groups', { name: 'Family' })).id;
    const path = `groups/${this.id}`;
    const drafts = [...walkers[0].places, { name: 'Nowhere', ...east(-5000) }];
    this.places = [];
    for (const draft of drafts) this.places.push(await owner.user.post(`${path}/places`, draft));
    await owner.user.post(`${path}/destinations`, { kind: 'webhook', url: world.groupReceiver.url });
    for (const { user } of walkers) {
      await user.post('groups/join', { code: (await owner.user.post(`${path}/invitations`, {})).code });
      await user.put(`${path}/sharing`, { places: this.places.map(({ id }) => id) });
    }
    const follows = walkers.flatMap(({ user }) =>
      this.places.map(({ id }) => ({ userId: user.id, placeId: id, arrivals: true, departures: false })),
    );
    await owner.user.put(`${path}/following`, { follows, channels: [owner.webhook.id] });
    // Fixes are dated in whole seconds, and one from before the agreement is not shared.
    await sleep(SECOND - (Date.now() % SECOND));
  }

  /** It is stored directly, as the API's deadlines are whole minutes, which few faults would strike. */
  async #expect({ user }, placeName, deadline) {
    const { id: placeId, timeZone } = this.places.find(({ name }) => name === placeName);
    const who = { id: newId(), userId: user.id, groupId: this.id, setBy: this.owner.user.id };
    const row = { ...who, ...NO_FURTHER_DEADLINE, placeId, timeZone, createdAt: deadline, deadline };
    const insert = () => this.world.store.insert(expectations, user.id, row.id, row);
    while ((await insert().catch(() => null)) === null && !this.world.isOver) await sleep(200);
    return row.id;
  }

  /** Expects the walker, by the time of a fix that was just acknowledged, both where they are and where they never go. */
  async expectAt(walker, placeName, time) {
    this.punctual.push(await this.#expect(walker, placeName, time));
    this.missed.push(await this.#expect(walker, 'Nowhere', time));
  }

  /** What was owed, and what came under distinct webhook ids. */
  async account() {
    const { receiver, groupReceiver, store } = this.world;
    const rows = (await Promise.all(this.walkers.map(({ user }) => store.all(expectations, user.id)))).flat();
    return {
      arrivals: this.walkers.flatMap(({ user, stops }) => stops.map((name) => `${user.id} at ${name}`)),
      missed: this.missed,
      unsettled: rows.filter(({ deadline }) => deadline !== null).length,
      group: { arrivals: groupReceiver.accepted(), alarms: groupReceiver.accepted('arrival.missed') },
      follower: { arrivals: receiver.accepted('followed.created'), alarms: receiver.accepted('arrival.missed') },
    };
  }
}

function onceEach(what, found, owed) {
  return [...new Set([...owed, ...found])].flatMap((key) => {
    const count = found.filter((one) => one === key).length;
    if (!owed.includes(key)) return [`FALSE: ${what} ${key}`];
    if (count > 1) return [`DOUBLED: ${what} ${key} came under ${count} ids`];
    return count === 0 ? [`LOST: ${what} ${key}`] : [];
  });
}

export function householdFaults({ arrivals, missed, unsettled, group, follower }) {
  const faults = Object.entries({ group, follower }).flatMap(([who, heard]) => {
    const arrived = heard.arrivals.map(({ userId, place }) => `${userId} at ${place.name}`);
    const alarmed = heard.alarms.map(({ expectationId }) => expectationId);
    return [...onceEach(`the ${who}’s arrival`, arrived, arrivals), ...onceEach(`the ${who}’s alarm`, alarmed, missed)];
  });
  const numbers = group.arrivals.map(({ number }) => number).sort((a, b) => a - b);
  const wrong = numbers.findIndex((number, i) => number !== i + 1);
  if (wrong >= 0) faults.push(`the group’s numbers have ${numbers[wrong]} in place of ${wrong + 1}`);
  if (unsettled > 0) faults.push(`${unsettled} deadlines were never settled`);
  return faults;
}
