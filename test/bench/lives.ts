import { between, offsetPosition } from '@sojourn/core/geo';
import { buildPlace } from '@sojourn/places/build-place';
import { newId } from '@sojourn/runtime/tokens';
import { seededRandom } from './measure.ts';

const JOURNEY_MINUTES = 25;
const CITY_METRES = 20_000;

/**
 * An invented person who goes from one of their places to another, about five times a day, with a fix a minute.
 * Minute 0 is the first that a run sends.
 */
export class Life {
  constructor(seed, placeCount) {
    const random = seededRandom(Math.imul(seed + 1, 2_654_435_761));
    const city = { lat: random() * 100 - 45, lon: random() * 340 - 170 };
    this.random = random;
    this.places = Array.from({ length: placeCount }, (_, n) => {
      const { lat, lon } = between(city, offsetPosition(city, random() * CITY_METRES, random() * CITY_METRES), 1);
      return buildPlace(newId(), { name: `Invented place ${n}`, lat, lon });
    });
    this.cycleMinutes = 200 + Math.floor(random() * 180);
    this.phase = Math.floor(random() * this.cycleMinutes);
  }

  fixAt(minute) {
    const { places, cycleMinutes, random } = this;
    const lived = minute + this.phase + cycleMinutes;
    const cycle = Math.floor(lived / cycleMinutes);
    const share = Math.min(1, (lived % cycleMinutes) / JOURNEY_MINUTES);
    const onTheWay = between(places[cycle % places.length], places[(cycle + 1) % places.length], share);
    const { lat, lon } = offsetPosition(onTheWay, random() * 12, random() * 12);
    const [accuracy, speed] = [8 + Math.floor(random() * 12), share < 1 ? 8 : 0];
    return { lat: Number(lat.toFixed(7)), lon: Number(lon.toFixed(7)), accuracy, speed };
  }
}
