import type { IncomingMessage } from 'node:http';
import { externalPersonId, hasScope, identifyKey, type KeyHolder } from '@sojourn/applications';
import { changeWatcherOf } from '@sojourn/devices';
import type { Platform } from '@sojourn/platform';
import { NotFoundError } from '@sojourn/runtime/errors';
import { runInSlices } from '@sojourn/runtime/time-slices';
import { hashSecret } from '@sojourn/runtime/tokens';
import { type GroupBatch, MAX_GROUP_BYTES, readGroupBatch } from '@sojourn/sources/push/group-batch';
import type { Reply } from '@sojourn/sources/push/protocol';
import { type Allowance, BYTES_PER_FIX } from '../push/allowance.ts';
import { Body, type BufferPool } from '../push/bodies.ts';
import { BUSY, SUSPENDED } from '../push/replies.ts';
import { GROUP_ROUTE } from '../push/routes.ts';
import { groupAllowances } from './allowances.ts';
import { Feeds } from './feed.ts';
import { BAD_BODY, CANNOT_SEND, overRate, WRONG_KEY } from './replies.ts';
import { WatchedCache } from './watched-cache.ts';

const MAX_CACHED = 100_000;
const BEARER = /^Bearer +(\S+)$/i;

const personOf = (value: unknown): string | undefined => externalPersonId.safeParse(value).data;

/** Takes an application's fixes for many people at once. */
export class GroupIngest {
  readonly #platform: Platform;
  readonly #feeds: Feeds;
  readonly #holders: WatchedCache<KeyHolder>;
  /** Apart from the phones', as a group's body is held for as long as its pace takes. */
  readonly #pool: BufferPool = { bufferedBytes: 0 };

  constructor(platform: Platform) {
    this.#platform = platform;
    this.#feeds = new Feeds(platform);
    this.#holders = new WatchedCache(changeWatcherOf(platform.database), MAX_CACHED);
  }

  /** Gives the reply, or undefined where the sender has gone. Throws during an outage. */
  async take(request: IncomingMessage, groupId: string): Promise<Reply | undefined> {
    const claimed = await this.#identify(request, groupId);
    if ('status' in claimed) return claimed;
    const allowances = groupAllowances(this.#platform, claimed.group, claimed.maker.id);
    if (allowances.some(({ isSpent }) => isSpent)) return overRate(waitMs(allowances, 1));
    const body = new Body(this.#pool, allowances[0]);
    try {
      const outcome = await body.read(request, MAX_GROUP_BYTES);
      if (outcome === 'cut-off') return undefined;
      if (outcome === 'sender-full' || outcome === 'pool-full') return BUSY;
      // The key may have been revoked while the body arrived.
      const holder = await this.#identify(request, groupId);
      if ('status' in holder) return holder;
      const batch = outcome === 'whole' ? await runInSlices(groupId, readGroupBatch(body.text(), personOf)) : outcome;
      const parsingCost = Math.max(1, (outcome === 'whole' ? body.bytes : MAX_GROUP_BYTES) / BYTES_PER_FIX);
      if (typeof batch !== 'string') return await this.#takeWithinRate(groupId, batch, allowances, parsingCost);
      spend(allowances, parsingCost);
      return BAD_BODY[batch];
    } finally {
      body.release();
    }
  }

  async #identify({ headers }: IncomingMessage, groupId: string): Promise<KeyHolder | Reply> {
    const token = BEARER.exec(headers.authorization ?? '')?.[1] ?? '';
    const hash = hashSecret(token);
    await this.#holders.refresh();
    const holder = this.#holders.get(hash) ?? (await this.#load(token, hash, groupId));
    if (holder?.group.id !== groupId) return WRONG_KEY;
    if (holder.maker.suspended) return SUSPENDED;
    return hasScope(holder.key, 'fixes') ? holder : CANNOT_SEND;
  }

  async #load(token: string, hash: string, groupId: string): Promise<KeyHolder | undefined> {
    const remember = this.#holders.prepare(hash, groupId);
    const holder = await identifyKey(this.#platform.store, token);
    if (holder?.group.id === groupId) remember(holder);
    return holder;
  }

  /** A batch is taken or refused whole, so that its sender never has to pick it apart. */
  async #takeWithinRate(
    groupId: string,
    batch: GroupBatch,
    allowances: Allowance[],
    parsingCost: number,
  ): Promise<Reply> {
    const cost = Math.max(batch.fixes.length + batch.refused.length, parsingCost);
    if (waitMs(allowances, cost) > 0) {
      spend(allowances, parsingCost);
      return overRate(waitMs(allowances, cost));
    }
    spend(allowances, cost);
    try {
      return await this.#publish(groupId, batch);
    } catch (error) {
      // The group has just been deleted.
      if (error instanceof NotFoundError) return WRONG_KEY;
      // Sending again after an outage must not use up the allowance.
      spend(allowances, -cost);
      throw error;
    }
  }

  async #publish(groupId: string, { fixes, refused }: GroupBatch): Promise<Reply> {
    const areKept = await this.#feeds.publish(groupId, fixes);
    const overCap = fixes.filter((_, n) => !areKept[n]);
    for (const { index, person } of overCap) refused.push({ index, reason: 'too-many-people', person });
    refused.sort((a, b) => a.index - b.index);
    const accepted = fixes.length - overCap.length;
    GROUP_ROUTE.uncountedFixes += accepted;
    return { status: 200, body: JSON.stringify({ accepted, refused }) };
  }
}

function waitMs(allowances: Allowance[], fixes: number): number {
  return Math.max(...allowances.map((allowance) => allowance.waitMs(fixes)));
}

function spend(allowances: Allowance[], fixes: number): void {
  for (const allowance of allowances) allowance.spend(fixes);
}
