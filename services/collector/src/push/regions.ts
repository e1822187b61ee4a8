import type { Position, Reading } from '@sojourn/core/geo/fix';
import { distanceMetres } from '@sojourn/core/geo/geometry';
import { DAY, SECOND } from '@sojourn/core/time/time';
import { chooseRegions } from '@sojourn/devices/phones/regions';
import { type Device, devices, type SentRegions } from '@sojourn/devices/phones/tables';
import { places } from '@sojourn/places/tables';
import type { Platform } from '@sojourn/platform/platform';
import { derivedId } from '@sojourn/runtime/tokens';
import { REGION_SLOTS, regionsReply } from '@sojourn/sources/push/owntracks-regions';
import type { Contents, Reply } from '@sojourn/sources/push/protocol';
import { LRUCache } from 'lru-cache';
import type { Sender } from './senders.ts';

/** A phone never says that it took its regions, and may have had remote commands off. */
const RESEND_AFTER_MS = DAY;
/** Past this many places read in a second, phones get their regions with a later fix, so that fixes keep their pace. */
const PLACES_A_SECOND = 5000;
/** What the read and the write of one choice cost, counted in places. */
const PLACES_A_CHOICE = 200;
const MOST_REMEMBERED = 50_000;

function isCurrent(sent: SentRegions, reading: Reading, now: number): boolean {
  return now - sent.sentAt < RESEND_AFTER_MS && sent.answered !== (reading.written ?? reading.time);
}

/** Keeps the regions on OwnTracks phones in step with their users' places. A reply is the only way to reach a phone. */
export class Regions {
  readonly #platform: Platform;
  /** Where each partial choice was made. It is a position, perhaps a private one, so it is never stored. */
  readonly #chosenAt = new LRUCache<string, Position & { slackMetres: number }>({ max: MOST_REMEMBERED });
  #busyUntil = 0;

  constructor(platform: Platform) {
    this.#platform = platform;
  }

  /** Undefined, at next to no cost, where there is nothing to do. It never fails, as the fix is durable already. */
  update(sender: Sender, { readings, ownRegions }: Contents, now: number): Promise<Reply | undefined> | undefined {
    const reading = readings[0];
    const work = ownRegions
      ? this.#noteOwnRegions(sender, ownRegions)
      : reading && this.#needsChoice(sender, reading, now) && this.#choose(sender, reading, now);
    if (!work) return undefined;
    return work.catch((err) => void this.#platform.log.warn({ err }, "A phone's regions could not be updated"));
  }

  #needsChoice({ device, userVersion }: Sender, reading: Reading, now: number): boolean {
    const sent = device.regions;
    if (!device.sendRegions && !sent?.slots.some(Boolean)) return false;
    if (device.sendRegions && sent?.userVersion === userVersion && isCurrent(sent, reading, now)) {
      if (!sent.partial) return false;
      const chosenAt = this.#chosenAt.get(device.id);
      if (chosenAt && distanceMetres(chosenAt, reading) < chosenAt.slackMetres) return false;
    }
    return this.#busyUntil - performance.now() < SECOND;
  }

  #spend(placeCount: number): void {
    this.#busyUntil = Math.max(this.#busyUntil, performance.now()) + (placeCount * SECOND) / PLACES_A_SECOND;
  }

  async #choose(sender: Sender, reading: Reading, now: number): Promise<Reply | undefined> {
    const { userId, userVersion, device, encryptionKey } = sender;
    this.#spend(PLACES_A_CHOICE);
    const all = device.sendRegions ? await this.#platform.store.all(places, userId) : [];
    this.#spend(all.length);
    const before = device.regions;
    const phone = { slots: before?.slots ?? [], ownRegions: device.ownRegions?.length ?? 0 };
    const { slots, regions, slackMetres } = chooseRegions(all, reading, phone);
    const partial = Number.isFinite(slackMetres);
    const digest = derivedId(JSON.stringify(regions));
    const phoneHasThem = before?.digest === digest && isCurrent(before, reading, now);
    const sending = phoneHasThem ? before : { sentAt: now, answered: reading.written ?? reading.time };
    if (!phoneHasThem || before.userVersion !== userVersion || before.partial !== partial) {
      // No version matches 0, so the choice is made again once sending is turned back on.
      const version = device.sendRegions ? userVersion : 0;
      await this.#save(sender, { regions: { ...sending, slots, digest, partial, userVersion: version } });
    }
    if (partial) this.#chosenAt.set(device.id, { lat: reading.lat, lon: reading.lon, slackMetres });
    return phoneHasThem || slots.length === 0 ? undefined : regionsReply(regions, encryptionKey);
  }

  async #noteOwnRegions(sender: Sender, { ids, complete }: NonNullable<Contents['ownRegions']>): Promise<undefined> {
    const { ownRegions: known = [], regions } = sender.device;
    const ownRegions = [...new Set(complete ? ids : [...known, ...ids])].slice(0, REGION_SLOTS);
    if (ownRegions.join() === known.join()) return;
    await this.#save(sender, { ownRegions, regions: regions && { ...regions, userVersion: 0 } });
  }

  async #save({ userId, device }: Sender, change: Pick<Device, 'regions' | 'ownRegions'>): Promise<void> {
    await this.#platform.store.update(devices, userId, device.id, (stored) => stored && { ...stored, ...change });
    Object.assign(device, change);
  }
}
