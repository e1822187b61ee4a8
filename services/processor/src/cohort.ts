import type { KeptFix } from '@sojourn/core/detection/decision';
import type { QuietZone } from '@sojourn/core/detection/quiet-zone';
import type { Fix } from '@sojourn/core/geo/fix';
import { partitionOf } from '@sojourn/tracking/partitions';
import { Texts } from './texts.ts';

/** A user's numbers. Without a zone, its own are absent, and `device` is the last that was needed. */
type Slot = [
  newestFix: number,
  fixes: number,
  device: number,
  metres: number,
  lat: number,
  lon: number,
  after: number,
  hidden: number,
];
/** Each points to its user's one before. */
type FixNumbers = [
  earlier: number,
  device: number,
  time: number,
  received: number,
  lat: number,
  lon: number,
  accuracy: number,
  speed: number,
  written: number,
];

const SLOT_LENGTH: Slot['length'] = 8;
const FIX_LENGTH: FixNumbers['length'] = 9;
const NONE = -1;
const ABSENT = Number.NaN;
/** A prime, as a cohort's users all have the same remainder by a power of two. */
const HASHES = 2 ** 31 - 1;

function fixFrom([, , time, received, lat, lon, accuracy, speed, written]: FixNumbers, device: string): KeptFix {
  if (Number.isNaN(lat)) return { private: true, time, received, device };
  const fix: Fix = { time, received, device, lat, lon };
  if (!Number.isNaN(accuracy)) fix.accuracy = accuracy;
  if (!Number.isNaN(speed)) fix.speed = speed;
  if (!Number.isNaN(written)) fix.written = written;
  return fix;
}

/**
 * The zones and held fixes of some users, in flat arrays. As objects, a million users' would have the garbage collector
 * take a third of all CPU time. Nothing is freed until the whole cohort is.
 */
export class Cohort {
  /** How many fixes are held. */
  held = 0;
  /** By the hash of the user's id, or the next number that is free. */
  readonly #slots = new Map<number, number>();
  readonly #userIds = new Texts();
  readonly #devices = new Texts();
  readonly #slotNumbers: number[] = [];
  readonly #fixNumbers: number[] = [];

  get users(): number {
    return this.#slots.size;
  }

  /** Counts fixes that are no longer held, too. */
  get room(): number {
    return this.#fixNumbers.length / FIX_LENGTH;
  }

  *usersWithFixes(): Generator<string> {
    for (const slot of this.#slots.values()) if (this.#read(slot)[1] > 0) yield this.#userIds.at(slot);
  }

  zoneOf(userId: string): QuietZone | undefined {
    const slot = this.#slots.get(this.#keyOf(userId));
    if (slot === undefined) return undefined;
    const [, , device, metres, lat, lon, after, hidden] = this.#read(slot);
    if (Number.isNaN(metres)) return undefined;
    return { lat, lon, metres, device: this.#devices.at(device), after, hidden: hidden === 1 };
  }

  /** The fixes have no hint. */
  add(userId: string, fixes: KeptFix[], zone?: QuietZone): void {
    const slot = this.#slotFor(userId);
    let [newest, count, device] = this.#read(slot);
    for (const fix of fixes) {
      const {
        lat = ABSENT,
        lon = ABSENT,
        accuracy = ABSENT,
        speed = ABSENT,
        written = ABSENT,
      } = fix.private ? {} : fix;
      device = this.#numberOf(fix.device, device);
      this.#fixNumbers.push(newest, device, fix.time, fix.received, lat, lon, accuracy, speed, written);
      newest = this.room - 1;
    }
    this.#write(slot, newest, count + fixes.length, device, zone);
  }

  /** Forgets the user's fixes, and gives them this zone or none. */
  release(userId: string, zone: QuietZone | undefined): void {
    const slot = zone ? this.#slotFor(userId) : this.#slots.get(this.#keyOf(userId));
    if (slot !== undefined) this.#write(slot, NONE, 0, this.#read(slot)[2], zone);
  }

  /** In the order that they were added. */
  fixesOf(userId: string): KeptFix[] {
    const slot = this.#slots.get(this.#keyOf(userId));
    const found: KeptFix[] = [];
    for (let at = slot === undefined ? NONE : this.#read(slot)[0]; at !== NONE; ) {
      const numbers = this.#fixNumbers.slice(at * FIX_LENGTH, (at + 1) * FIX_LENGTH) as FixNumbers;
      const [earlier, device] = numbers;
      found.push(fixFrom(numbers, this.#devices.at(device)));
      at = earlier;
    }
    return found.reverse();
  }

  #numberOf(device: string, likely: number): number {
    return likely !== NONE && this.#devices.at(likely) === device ? likely : this.#devices.push(device);
  }

  #read(slot: number): Slot {
    return this.#slotNumbers.slice(slot * SLOT_LENGTH, (slot + 1) * SLOT_LENGTH) as Slot;
  }

  #write(slot: number, newest: number, count: number, lastDevice: number, zone: QuietZone | undefined): void {
    this.held += count - this.#read(slot)[1];
    const { metres = ABSENT, lat = ABSENT, lon = ABSENT, after = ABSENT, hidden } = zone ?? {};
    const device = zone ? this.#numberOf(zone.device, lastDevice) : lastDevice;
    const numbers: Slot = [newest, count, device, metres, lat, lon, after, Number(hidden)];
    for (let i = 0; i < SLOT_LENGTH; i++) this.#slotNumbers[slot * SLOT_LENGTH + i] = numbers[i] as number;
  }

  #keyOf(userId: string): number {
    for (let key = partitionOf(userId, HASHES); ; key++) {
      const slot = this.#slots.get(key);
      if (slot === undefined || this.#userIds.at(slot) === userId) return key;
    }
  }

  #slotFor(userId: string): number {
    const key = this.#keyOf(userId);
    let slot = this.#slots.get(key);
    if (slot === undefined) {
      slot = this.#userIds.push(userId);
      this.#slotNumbers.push(NONE, 0, NONE, ABSENT, ABSENT, ABSENT, ABSENT, ABSENT);
      this.#slots.set(key, slot);
    }
    return slot;
  }
}
