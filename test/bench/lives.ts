import { absorb } from '@sojourn/checkins/absorb';
import { decide } from '@sojourn/core/detection/decide';
import { makeRules } from '@sojourn/core/detection/rules';
import { vicinityOf } from '@sojourn/core/detection/vicinity';
import { between, offsetPosition } from '@sojourn/core/geo/geometry';
import { DAY, MINUTE } from '@sojourn/core/time/time';
import { buildPlace } from '@sojourn/places/build-place';
import { newId } from '@sojourn/runtime/tokens';
import { isTailDue } from '@sojourn/tracking/tables';
import { newTrack } from '@sojourn/tracking/tracks';
import { seededRandom } from './measure.ts';

const JOURNEY_MINUTES = 25;
const CITY_METRES = 20_000;
const LONGEST_PAST_MINUTES = 24 * 60;

/**
 * An invented person who goes from one of their places to another, about five times a day, with a fix a minute.
 * Minute 0 is the first that a run sends.
 */
export class Life {
  constructor(seed, placeCount) {
    const random = seededRandom(Math.imul(seed + 1, 2_654_435_761));
    const city = { lat: random() * 100 - 45, lon: random() * 340 - 170 };
    this.random = random;
    this.device = newId();
    this.places = Array.from({ length: placeCount }, (_, n) => {
      const { lat, lon } = between(city, offsetPosition(city, random() * CITY_METRES, random() * CITY_METRES), 1);
      return buildPlace(newId(), { name: `Invented place ${n}`, lat, lon });
    });
    this.cycleMinutes = 200 + Math.floor(random() * 180);
    this.phase = LONGEST_PAST_MINUTES + Math.floor(random() * this.cycleMinutes);
  }

  fixAt(minute, time, received) {
    const { places, cycleMinutes, random, device } = this;
    const cycle = Math.floor((minute + this.phase) / cycleMinutes);
    const share = Math.min(1, ((minute + this.phase) % cycleMinutes) / JOURNEY_MINUTES);
    const onTheWay = between(places[cycle % places.length], places[(cycle + 1) % places.length], share);
    const { lat, lon } = offsetPosition(onTheWay, random() * 12, random() * 12);
    const [accuracy, speed] = [8 + Math.floor(random() * 12), share < 1 ? 8 : 0];
    return { time, received, device, lat: Number(lat.toFixed(7)), lon: Number(lon.toFixed(7)), accuracy, speed };
  }

  /** Whether a visit ends in the minutes up to `minute`, or has just ended and not been noticed yet. */
  leavesBy(minute) {
    return (
      Math.floor((minute + this.phase) / this.cycleMinutes) >
      Math.floor((this.phase - JOURNEY_MINUTES) / this.cycleMinutes)
    );
  }

  /** The track and the latest visit after about a day, with minute 0 at `startAt`, so that a run starts in a steady state. */
  livedUntil(startAt, user) {
    const track = newTrack(0);
    let visit = null;
    const context = { user, rules: makeRules(this.places, []), now: startAt };
    for (let minute = Math.floor(this.random() * 60) - LONGEST_PAST_MINUTES; minute < 0; minute++) {
      const time = startAt + minute * MINUTE;
      const fix = this.fixAt(minute, time, time);
      const outcome = decide(track.state, context.rules, { kind: 'fix', fix });
      visit = outcome.decisions.find(({ kind }) => kind === 'arrival')?.visit ?? visit;
      absorb(track, outcome, time, context);
      if (isTailDue(track, time)) track.tail = [];
    }
    const checkpointAt = startAt - Math.floor(this.random() * DAY);
    return {
      track: { ...track, outbox: undefined, checkpointAt },
      visit,
      vicinity: vicinityOf(context.rules, track.state),
    };
  }
}
