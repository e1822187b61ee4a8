import type { IncomingMessage, ServerResponse } from 'node:http';
import { SECOND } from '@sojourn/core/time';
import { keepUnopened } from '@sojourn/devices';
import type { Platform } from '@sojourn/platform';
import { UnavailableError } from '@sojourn/runtime/errors';
import { counter } from '@sojourn/runtime/metrics';
import { endOfTurn } from '@sojourn/runtime/promises';
import { nextSlice } from '@sojourn/runtime/time-slices';
import { ownTracks } from '@sojourn/sources/push/owntracks';
import { ALWAYS_QUICK_BYTES, type Contents, contentsOf, type Reply } from '@sojourn/sources/push/protocol';
import { noteOverload, publishFixes } from '@sojourn/tracking';
import { GroupIngest } from '../groups/ingest.ts';
import { Activity } from './activity.ts';
import { BYTES_PER_FIX } from './allowance.ts';
import { Body, type BufferPool } from './bodies.ts';
import { Regions } from './regions.ts';
import { BUSY, NO_KEY, NO_SUCH_ADDRESS, SUSPENDED, send, TOO_FAST, WRONG_CREDENTIAL, WRONG_METHOD } from './replies.ts';
import { GROUP_ROUTE, groupIdOf, ROUTES, type Target, targetOf } from './routes.ts';
import { type Denial, type Sender, Senders } from './senders.ts';

const MAX_OPEN_UPLOADS = 10_000;
/** A flooding client that waits for each reply is slowed by a late one. */
const FLOOD_PAUSE_MS = SECOND;
const MAX_PAUSED_REPLIES = 1000;
const LOG_FAILURES_EVERY_MS = 10 * SECOND;

const turnedAway = counter('ingest_turned_away_total', 'Uploads that were not taken, by HTTP status.', ['status']);
const taken = counter('ingest_fixes_total', 'Fixes taken from devices and made durable.', ['protocol']);
Object.assign(taken, {
  collect(): void {
    for (const route of [...ROUTES, GROUP_ROUTE]) {
      taken.inc({ protocol: route.name }, route.uncountedFixes);
      route.uncountedFixes = 0;
    }
  },
});

function replyTo(denial: Denial): Reply {
  return denial === 'suspended' ? SUSPENDED : WRONG_CREDENTIAL;
}

function turnAway(response: ServerResponse, reply: Reply): void {
  turnedAway.inc({ status: reply.status });
  send(response, reply);
}

/** Answers everything under `/ingest/`. No URL is ever logged, as it may hold a credential and a position. */
export class Ingest {
  readonly #platform: Platform;
  readonly #activity: Activity;
  readonly #senders: Senders;
  readonly #regions: Regions;
  readonly #groups: GroupIngest;
  readonly #pool: BufferPool = { bufferedBytes: 0 };
  #openUploads = 0;
  #pausedReplies = 0;
  #failureLoggedAt = Number.NEGATIVE_INFINITY;

  constructor(platform: Platform) {
    this.#platform = platform;
    this.#activity = new Activity(platform);
    this.#groups = new GroupIngest(platform);
    this.#regions = new Regions(platform);
    this.#senders = new Senders(platform, this.#activity);
  }

  handle(request: IncomingMessage, response: ServerResponse): boolean {
    const { url = '', method = '' } = request;
    if (!url.startsWith('/ingest/')) return false;
    const target = targetOf(url);
    if (!target) void this.#serveGroup(request, response, groupIdOf(url));
    else if (!target.route.methods.includes(method)) turnAway(response, WRONG_METHOD);
    else if (this.#openUploads >= MAX_OPEN_UPLOADS) this.#overloaded(response);
    else void this.#serve(request, response, target);
    return true;
  }

  stop(): Promise<void> {
    return this.#activity.stop();
  }

  async #serve(request: IncomingMessage, response: ServerResponse, target: Target): Promise<void> {
    const credential = target.token ?? request.headers.authorization ?? '';
    const senders = this.#senders;
    let body: Body | undefined;
    this.#openUploads++;
    try {
      // By then a small body is all here, and doing each step for many uploads keeps its code in the CPU's cache.
      await endOfTurn();
      const claimed = await senders.identify(credential);
      if (typeof claimed === 'string') return turnAway(response, replyTo(claimed));
      if (claimed.allowance.isSpent) return this.#slowDown(response, claimed);
      if (claimed.group?.allowances.some(({ isSpent }) => isSpent)) return turnAway(response, BUSY);
      body = new Body(this.#pool, claimed.allowance);
      const outcome = await body.read(request, target.route.protocol.maxBodyBytes);
      if (outcome === 'cut-off') return;
      if (outcome === 'sender-full') return turnAway(response, BUSY);
      if (outcome === 'pool-full') return this.#overloaded(response);
      if (body.bytes > ALWAYS_QUICK_BYTES) await nextSlice(claimed.userId);
      // The password may have been revoked while the body arrived.
      const sender = senders.isCurrent(claimed) ? claimed : await senders.identify(credential);
      if (typeof sender === 'string') return turnAway(response, replyTo(sender));
      const received = this.#platform.clock.now();
      const contents = this.#read(target, sender, outcome === 'whole' ? body : undefined, received);
      if (contents.unopened !== undefined)
        return await this.#keepUnopened(response, target, sender, contents, contents.unopened);
      const device = sender.deviceId;
      const fixes = contents.readings.map((reading) => Object.assign(reading, { device, received }));
      await publishFixes(this.#platform, sender.userId, fixes);
      target.route.uncountedFixes += fixes.length;
      this.#activity.heard(sender, received, fixes.length > 0);
      if (contents.refusals.length > 0) this.#activity.refused(sender, contents.refusals);
      const { protocol } = target.route;
      const regions = protocol === ownTracks ? this.#regions.update(sender, contents, received) : undefined;
      send(response, (regions && (await regions)) ?? protocol.reply(contents));
    } catch (error) {
      this.#logFailure(error);
      turnAway(response, BUSY);
    } finally {
      this.#openUploads--;
      body?.release();
    }
  }

  async #serveGroup(request: IncomingMessage, response: ServerResponse, groupId: string | undefined): Promise<void> {
    if (groupId === undefined) return turnAway(response, NO_SUCH_ADDRESS);
    if (request.method !== 'POST') return turnAway(response, WRONG_METHOD);
    try {
      const reply = await this.#groups.take(request, groupId);
      if (reply) (reply.status === 200 ? send : turnAway)(response, reply);
    } catch (error) {
      this.#logFailure(error);
      turnAway(response, BUSY);
    }
  }

  /** The phone does not count as heard: while its messages cannot be opened, it is as good as silent. */
  async #keepUnopened(
    response: ServerResponse,
    target: Target,
    sender: Sender,
    contents: Contents,
    sealed: string,
  ): Promise<void> {
    this.#activity.refused(sender, contents.refusals);
    if (await keepUnopened(this.#platform, sender.userId, sender.deviceId, sealed))
      send(response, target.route.protocol.reply(contents));
    else turnAway(response, NO_KEY);
  }

  #read({ route, query }: Target, sender: Sender, whole: Body | undefined, received: number): Contents {
    const { encryptionKey, formerKey, allowance } = sender;
    const body = whole?.text();
    const contents =
      body === undefined
        ? contentsOf('too-large')
        : route.protocol.read({ body, query, received, encryptionKey, formerKey });
    const bytes = body?.length ?? route.protocol.maxBodyBytes;
    const cost = Math.max(1, contents.readings.length + contents.refusals.length, bytes / BYTES_PER_FIX);
    allowance.spend(cost);
    if (sender.group) for (const shared of sender.group.allowances) shared.spend(cost);
    return contents;
  }

  #overloaded(response: ServerResponse): void {
    noteOverload(this.#platform);
    turnAway(response, BUSY);
  }

  #slowDown(response: ServerResponse, sender: Sender): void {
    this.#activity.refused(sender, ['too-fast']);
    if (this.#pausedReplies >= MAX_PAUSED_REPLIES) {
      turnAway(response.setHeader('connection', 'close'), TOO_FAST);
      return;
    }
    this.#pausedReplies++;
    setTimeout(() => {
      this.#pausedReplies--;
      turnAway(response, TOO_FAST);
    }, FLOOD_PAUSE_MS);
  }

  #logFailure(err: unknown): void {
    if (performance.now() - this.#failureLoggedAt < LOG_FAILURES_EVERY_MS) return;
    this.#failureLoggedAt = performance.now();
    this.#platform.log[err instanceof UnavailableError ? 'warn' : 'error']({ err }, 'Uploads are being turned away');
  }
}
