import { SECOND } from '@sojourn/core/time';
import { dismissDeviceNotices } from '@sojourn/delivery';
import { type Device, devices, HEARD_PRECISION_MS, withRefusals } from '@sojourn/devices';
import type { Platform } from '@sojourn/platform';
import { chunksOf } from '@sojourn/runtime/collections';
import { counter } from '@sojourn/runtime/metrics';
import { repeat, type Stoppable } from '@sojourn/runtime/repeat';
import type { Refusal } from '@sojourn/sources/push/protocol';

const FLUSH_EVERY_MS = SECOND;
/** Past this, the activity of further devices is dropped. Their next upload brings it again. */
const MAX_PENDING_DEVICES = 50_000;
/** Few enough that a conflict on one row repeats little, and that fixes get their turn in between. */
const DEVICES_PER_TRANSACTION = 250;

const refusedTotal = counter('ingest_refused_total', 'Uploads, or parts of them, that gave no fix.', ['reason']);

/** What a device's row says, or will say after the next flush. */
export interface RecordedActivity {
  userId: string;
  deviceId: string;
  heardAt: number;
  hasSentFix: boolean;
}

interface PendingActivity {
  recorded: RecordedActivity;
  heardAt?: number;
  firstFixAt?: number;
  refusals?: Map<Refusal, number>;
}

function withActivity(device: Device, { heardAt, firstFixAt, refusals }: PendingActivity, now: number): Device {
  const changed = { ...device, firstFixAt: device.firstFixAt ?? firstFixAt };
  if (heardAt !== undefined) Object.assign(changed, { heardAt, silenceTold: undefined });
  if (refusals) changed.refusals = withRefusals(device.refusals, refusals, now);
  return changed;
}

/** Whether the user may have been told that the device cannot be heard, since it last was. */
function wasUnheard({ silenceTold, heardAt = 0, refusals }: Device): boolean {
  return silenceTold || (refusals?.['wrong-key']?.lastAt ?? 0) > heardAt;
}

/** Records in the background what devices have done, and only where their rows do not say so already. */
export class Activity implements Stoppable {
  readonly #platform: Pick<Platform, 'store' | 'clock' | 'log'>;
  readonly #flushing: Stoppable;
  #pending = new Map<string, PendingActivity>();

  constructor(platform: Pick<Platform, 'store' | 'clock' | 'log'>) {
    this.#platform = platform;
    const { log } = platform;
    this.#flushing = repeat({ name: "Recording devices' activity", everyMs: FLUSH_EVERY_MS, log }, () => this.#flush());
  }

  /** Brings `recorded` up to date, so that the device's next upload needs no write. */
  heard(recorded: RecordedActivity, now: number, withFix: boolean): void {
    const isFirstFix = withFix && !recorded.hasSentFix;
    if (!isFirstFix && Math.abs(now - recorded.heardAt) < HEARD_PRECISION_MS) return;
    const pending = this.#pendingFor(recorded);
    if (!pending) return;
    pending.heardAt = recorded.heardAt = now;
    if (isFirstFix) pending.firstFixAt ??= now;
    recorded.hasSentFix ||= withFix;
  }

  refused(recorded: RecordedActivity, reasons: Refusal[]): void {
    const pending = this.#pendingFor(recorded);
    for (const reason of reasons) {
      refusedTotal.inc({ reason });
      // The next message that can be read ends the fault, so it must be recorded.
      if (reason === 'wrong-key') recorded.heardAt = 0;
      if (!pending) continue;
      pending.refusals ??= new Map();
      pending.refusals.set(reason, (pending.refusals.get(reason) ?? 0) + 1);
    }
  }

  async stop(): Promise<void> {
    await this.#flushing.stop();
    await this.#flush().catch((err) => this.#platform.log.warn({ err }, "Devices' last activity was not recorded"));
  }

  #pendingFor(recorded: RecordedActivity): PendingActivity | undefined {
    const pending = this.#pending.get(recorded.deviceId);
    if (pending) return Object.assign(pending, { recorded });
    if (this.#pending.size >= MAX_PENDING_DEVICES) return undefined;
    return this.#pending.set(recorded.deviceId, { recorded }).get(recorded.deviceId);
  }

  async #flush(): Promise<void> {
    const all = [...this.#pending.values()];
    this.#pending = new Map();
    try {
      for (const chunk of chunksOf(all, DEVICES_PER_TRANSACTION)) await this.#save(chunk);
    } catch (error) {
      // Each device's next upload then records its activity again.
      for (const { recorded } of all) Object.assign(recorded, { heardAt: 0, hasSentFix: false });
      throw error;
    }
  }

  #save(chunk: PendingActivity[]): Promise<void> {
    const { store, clock } = this.#platform;
    const keys = chunk.map(({ recorded }) => ({ owner: recorded.userId, id: recorded.deviceId }));
    return store.transaction(async (transaction) => {
      const rows = await transaction.read(devices, keys);
      for (const [index, pending] of chunk.entries()) {
        const row = rows[index];
        if (!row) continue;
        await transaction.put(devices, row.owner, row.id, withActivity(row.value, pending, clock.now()));
        if (pending.heardAt !== undefined && wasUnheard(row.value))
          await dismissDeviceNotices(transaction, row.owner, row.id, ['silent-device', 'wrong-key']);
      }
    });
  }
}
