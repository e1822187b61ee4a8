import { SECOND } from '@sojourn/core/time/time';
import { type Device, devices, HEARD_PRECISION_MS } from '@sojourn/devices/phones/tables';
import type { Platform } from '@sojourn/platform/platform';
import { counter } from '@sojourn/runtime/metrics';
import { repeat, type Stoppable } from '@sojourn/runtime/repeat';
import type { Refusal } from '@sojourn/sources/push/protocol';

const FLUSH_EVERY_MS = SECOND;
/** Past this, news of further devices is dropped. Their next upload brings it again. */
const MOST_WAITING = 5000;

const refusedTotal = counter('ingest_refused_total', 'Uploads, or parts of them, that gave no fix.', ['reason']);

interface News {
  userId: string;
  heardAt?: number;
  firstFixAt?: number;
  refusals: Map<Refusal, number>;
}

function withNews(device: Device, news: News, now: number): Device {
  const refusals = { ...device.refusals };
  for (const [reason, count] of news.refusals) {
    refusals[reason] = { count: (refusals[reason]?.count ?? 0) + count, lastAt: now };
  }
  const heard = news.heardAt !== undefined && { heardAt: news.heardAt, silenceTold: undefined };
  return { ...device, ...heard, firstFixAt: device.firstFixAt ?? news.firstFixAt, refusals };
}

/** Records in the background what devices have done, and only where their rows do not say so already. */
export class Activity implements Stoppable {
  readonly #platform: Platform;
  readonly #flushing: Stoppable;
  #waiting = new Map<string, News>();

  constructor(platform: Platform) {
    this.#platform = platform;
    const { log } = platform;
    this.#flushing = repeat({ name: "Recording devices' activity", everyMs: FLUSH_EVERY_MS, log }, () => this.#flush());
  }

  /** `device` is the caller's copy of the row, which is brought up to date so that its next upload is no news. */
  heard(userId: string, device: Device, now: number, withFix: boolean): void {
    const isFirstFix = withFix && device.firstFixAt === undefined;
    if (!isFirstFix && !device.silenceTold && Math.abs(now - (device.heardAt ?? 0)) < HEARD_PRECISION_MS) return;
    const news = this.#newsOf(userId, device.id);
    if (!news) return;
    news.heardAt = device.heardAt = now;
    if (isFirstFix) news.firstFixAt = device.firstFixAt = now;
  }

  refused(userId: string, deviceId: string, reasons: Refusal[]): void {
    const counts = this.#newsOf(userId, deviceId)?.refusals;
    for (const reason of reasons) {
      refusedTotal.inc({ reason });
      counts?.set(reason, (counts.get(reason) ?? 0) + 1);
    }
  }

  async stop(): Promise<void> {
    await this.#flushing.stop();
    await this.#flush().catch((err) => this.#platform.log.warn({ err }, "Devices' last activity was not recorded"));
  }

  #newsOf(userId: string, deviceId: string): News | undefined {
    if (!this.#waiting.has(deviceId) && this.#waiting.size < MOST_WAITING) {
      this.#waiting.set(deviceId, { userId, refusals: new Map() });
    }
    return this.#waiting.get(deviceId);
  }

  async #flush(): Promise<void> {
    const [waiting, now] = [this.#waiting, Date.now()];
    this.#waiting = new Map();
    await Promise.all(
      Array.from(waiting, ([id, news]) =>
        this.#platform.store.update(devices, news.userId, id, (device) => device && withNews(device, news, now)),
      ),
    );
  }
}
