import { markUserChanged } from '@sojourn/accounts';
import type { Position, Reading } from '@sojourn/core/geo';
import { distanceMetres } from '@sojourn/core/geo';
import { DAY, SECOND } from '@sojourn/core/time';
import { changeWatcherOf, chooseRegions, type Device, devices, type SentRegions } from '@sojourn/devices';
import { places } from '@sojourn/places';
import type { Platform } from '@sojourn/platform';
import { derivedId } from '@sojourn/runtime/tokens';
import { REGION_SLOTS, regionsReply } from '@sojourn/sources/push/owntracks-regions';
import type { Contents, Reply } from '@sojourn/sources/push/protocol';
import type { Sender } from './senders.ts';

/** A phone never says that it took its regions, and may have had remote commands off. */
const RESEND_AFTER_MS = DAY;
/** Past this many places read in a second, phones get their regions with a later fix, so that fixes keep their pace. */
const PLACES_PER_SECOND = 5000;
/** What the read and the write of one choice cost, counted in places. */
const PLACES_PER_CHOICE = 200;

/** Enough of a device's row to tell, without a read, that its regions need no new choice. */
export interface RegionSummary {
  /** Sending is on, or the phone still has regions to remove. */
  isManaged: boolean;
  sent?: Pick<SentRegions, 'userVersion' | 'sentAt' | 'answered' | 'partial'>;
  /** Where a partial choice was made. It is a position, perhaps a private one, so it is never stored. */
  chosenAt?: Position & { slackMetres: number };
}

export function summariseRegions({ sendRegions, regions }: Device): RegionSummary {
  if (!sendRegions || !regions) return { isManaged: sendRegions || (regions?.slots.some(Boolean) ?? false) };
  const { userVersion, sentAt, answered, partial } = regions;
  return { isManaged: true, sent: { userVersion, sentAt, answered, partial } };
}

/** False where the regions are due to be sent again, or the phone is repeating the message that they answered. */
function wasReceived(sent: Pick<SentRegions, 'sentAt' | 'answered'>, reading: Reading, now: number): boolean {
  return now - sent.sentAt < RESEND_AFTER_MS && sent.answered !== (reading.written ?? reading.time);
}

/** Keeps the regions on OwnTracks phones in step with their users' places. A reply is the only way to reach a phone. */
export class Regions {
  readonly #platform: Pick<Platform, 'database' | 'log'>;
  #busyUntil = 0;

  constructor(platform: Pick<Platform, 'database' | 'log'>) {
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

  #needsChoice(
    { regions: { isManaged, sent, chosenAt }, userVersion }: Sender,
    reading: Reading,
    now: number,
  ): boolean {
    if (!isManaged) return false;
    if (sent?.userVersion === userVersion && wasReceived(sent, reading, now)) {
      if (!sent.partial || (chosenAt && distanceMetres(chosenAt, reading) < chosenAt.slackMetres)) return false;
    }
    return this.#busyUntil - performance.now() < SECOND;
  }

  #spend(placeCount: number): void {
    this.#busyUntil = Math.max(this.#busyUntil, performance.now()) + (placeCount * SECOND) / PLACES_PER_SECOND;
  }

  /** Starts from the stored row, as another collector may have sent regions since this one cached the device. */
  async #choose(sender: Sender, reading: Reading, now: number): Promise<Reply | undefined> {
    const { userId, deviceId, encryptionKey } = sender;
    this.#spend(PLACES_PER_CHOICE);
    const chosen = await this.#platform.database.transaction(async (transaction) => {
      const device = await transaction.get(devices, userId, deviceId);
      if (!device) return undefined;
      const all = device.sendRegions ? await transaction.all(places, userId) : [];
      this.#spend(all.length);
      const before = device.regions;
      const phone = { slots: before?.slots ?? [], ownRegions: device.ownRegions?.length ?? 0 };
      const { slots, regions, slackMetres } = chooseRegions(all, reading, phone);
      const partial = Number.isFinite(slackMetres);
      const digest = derivedId(JSON.stringify(regions));
      const phoneHasThem = before?.digest === digest && wasReceived(before, reading, now);
      const sending = phoneHasThem ? before : { sentAt: now, answered: reading.written ?? reading.time };
      // No version matches 0, so the choice is made again once sending is turned back on.
      const userVersion = device.sendRegions ? sender.userVersion : 0;
      const changed = { ...device, regions: { ...sending, slots, digest, partial, userVersion } };
      if (!phoneHasThem || before.userVersion !== userVersion || before.partial !== partial) {
        await transaction.put(devices, userId, deviceId, changed);
      }
      const summary = summariseRegions(changed);
      if (partial) summary.chosenAt = { lat: reading.lat, lon: reading.lon, slackMetres };
      return { summary, toSend: phoneHasThem ? [] : regions };
    });
    if (!chosen) return undefined;
    sender.regions = chosen.summary;
    return chosen.toSend.length > 0 ? regionsReply(chosen.toSend, encryptionKey) : undefined;
  }

  async #noteOwnRegions(sender: Sender, { ids, complete }: NonNullable<Contents['ownRegions']>): Promise<undefined> {
    const { database } = this.#platform;
    const { userId, deviceId } = sender;
    await database.transaction(async (transaction) => {
      const device = await transaction.get(devices, userId, deviceId);
      const known = device?.ownRegions ?? [];
      const ownRegions = [...new Set(complete ? ids : [...known, ...ids])].slice(0, REGION_SLOTS);
      if (!device || ownRegions.join() === known.join()) return;
      const regions = device.regions && { ...device.regions, userVersion: 0 };
      await transaction.put(devices, userId, deviceId, { ...device, ownRegions, regions });
      await markUserChanged(transaction, userId);
      transaction.afterCommit(() => changeWatcherOf(database).distrust());
    });
  }
}
