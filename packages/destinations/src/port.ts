import type { Place, Position } from '@sojourn/core/geo';
import type { Clock } from '@sojourn/runtime/clock';
import type { HostGuard } from '@sojourn/runtime/host-guard';
import type { Environment } from '@sojourn/runtime/settings';
import type { AxiosInstance } from 'axios';
import type { z } from 'zod';

export const KIND_NAMES = [
  'webhook',
  'ntfy',
  'email',
  'icalendar',
  'google-calendar',
  'mqtt',
  'swarm',
  'mastodon',
  'facebook-page',
  'facebook-share',
  'web-push',
] as const;
export type KindName = (typeof KIND_NAMES)[number];

export const DELIVERY_EVENTS = [
  'arrival',
  'departure',
  'correction',
  'question',
  'notice',
  'test',
  'confirmation',
  'missed',
] as const;
export type DeliveryEvent = (typeof DELIVERY_EVENTS)[number];

/** What a destination may know of a visit. */
export interface CheckIn {
  id: string;
  number: number | null;
  place: Pick<Place, 'id' | 'name' | 'lat' | 'lon' | 'timeZone' | 'externalId' | 'tags' | 'metadata'> & {
    /** Absent for a place that the user drew. */
    kind?: 'venue';
    category?: string;
    credit?: string;
  };
  note?: string;
  arrivedAt: number;
  leftAt: number | null;
  leftUncertain: boolean;
  weak: boolean;
  late: boolean;
  trial: boolean;
}

/** An expected arrival that did not come. It holds nothing of where the person is. */
export interface MissedArrival {
  expectationId: string;
  place: Pick<Place, 'id' | 'name' | 'timeZone'>;
  by: number;
  /** True only if they have agreed that it be told. */
  isPhoneSilent: boolean;
}

/** Marks a post as being about a member of a group or one of its people, and not about the destination's owner. */
export interface News {
  group: { id: string; name: string };
  /** Only an application's person has an `externalId`. */
  person: { id: string; name: string; externalId?: string };
  /** The group's id for the event, which its webhooks and its feed all give. */
  eventId: string;
  /** Set for the event `missed`, which has no check-in. */
  missed?: MissedArrival;
  /** On an arrival that follows an alarm: the time that was missed. */
  expectedBy?: number;
}

/** The content of a delivery. It is stored before the first attempt, so that every attempt sends the same. */
export interface Post {
  event: DeliveryEvent;
  createdAt: number;
  /** Plain text. Empty for a check-in to a kind that has no template. */
  text: string;
  checkIn?: CheckIn;
  news?: News;
  /** A page that a notice or question offers to open. */
  link?: string;
  /** The destination's own id for the venue, where that came with the venue. */
  venueId?: string;
}

/** Links that answer a question when they are posted to. */
export interface Answers {
  yes: string;
  no: string;
  /** For a question about a stay: the next best venues, each with the link that checks in there. */
  others: { name: string; category?: string; url: string }[];
  /** Owed to the sources of the venues that it names. */
  credit?: string;
  expiresAt: number;
}

/** How this installation identifies itself to browsers' push services (RFC 8292). The keys are in base64url. */
export interface PushIdentity {
  subject: string;
  publicKey: string;
  privateKey: string;
}

/** The proof that a destination took a post. */
export interface Receipt {
  id?: string;
  url?: string;
  /** Nothing was posted: `url` lets the user do it. */
  offered?: true;
}

/** A place as a destination knows it. */
export interface Venue extends Position {
  id: string;
  name: string;
  address: string | null;
  /** How often the user has checked in there, where the destination says. */
  visits: number | null;
}

/**
 * Where the user is, as far as a destination may know. It is `unknown` during a pause, or while the destination is off.
 */
export type Whereabouts = CheckIn | 'away' | 'unknown';

/** What a group's destination retains: a device for each member. A key names one without naming the account. */
export interface GroupWhereabouts {
  members: { key: string; id: string; name: string; here: Whereabouts }[];
  /** The keys of devices that may have been announced, and must go. */
  gone: string[];
}

export function isGroupWhereabouts(here: Whereabouts | GroupWhereabouts): here is GroupWhereabouts {
  return typeof here !== 'string' && 'members' in here;
}

/** One user's destination, and the means to reach it. */
export interface Connection<Settings = unknown, Credentials = unknown> {
  destinationId: string;
  userId: string;
  settings: Settings;
  /** Tokens and secrets that Sojourn obtained or generated. What the user typed is in `settings`. */
  credentials: Credentials;
  env: Environment;
  clock: Clock;
  guard: HostGuard;
  http(): Promise<AxiosInstance>;
  timeoutMs: number;
  pushIdentity(): PushIdentity;
}

/** One attempt at one delivery. */
export interface AttemptContext<Settings = unknown, Credentials = unknown> extends Connection<Settings, Credentials> {
  /** The idempotency key: 32 hex digits. */
  key: string;
  /** The key of the same visit's arrival, which names what a departure or correction changes. */
  arrivalKey: string;
  post: Post;
  /** When an earlier attempt began whose outcome is unknown, if there was one. */
  doubtSince: number | undefined;
  receipt: Receipt | undefined;
  /** The check-in as it stands now. */
  latest: CheckIn | undefined;
  venueId: string | undefined;
  whereabouts(): Promise<Whereabouts | GroupWhereabouts>;
  /** Waits until `currentPlace.show` has announced the destination, and its listeners have had time to subscribe. */
  untilSubscribed(): Promise<void>;
  /** What the destination's feed gives a calendar app now. Undefined while it gives nothing. */
  feed(): Promise<string | undefined>;
  /** Links that work without signing in. `answers` is set on a question that can be answered there. */
  links(): { answers?: Answers; confirm: string; unsubscribe: string };
}

export interface Grant<Credentials> {
  credentials: Credentials;
  /** The account's name, to show to the user. */
  account?: string;
  /** When `refresh` is due. */
  expiresAt?: number;
}

export interface OAuth<Settings, Credentials, Pending> {
  /** Gives the page where the user agrees, and what `finish` will need. */
  begin(
    connection: Connection<Settings, Credentials | undefined>,
    flow: { redirectUri: string; state: string },
  ): Promise<{ url: string; pending: Pending }>;
  finish(
    connection: Connection<Settings, Credentials | undefined>,
    flow: { redirectUri: string; code: string; pending: Pending },
  ): Promise<Grant<Credentials>>;
}

export interface Audience {
  seenByOthers: boolean;
  words: string;
}

/** All that is particular to one kind of destination. Its methods throw `SendFailure`. */
export interface Kind<Settings = unknown, Credentials = unknown, Pending = unknown> {
  title: string;
  description: string;
  /**
   * The schema of its settings, with no nesting. Each field's `meta` has a `title`, and `writeOnly` if it is a secret.
   */
  settings: z.ZodObject & z.ZodType<Settings>;
  /**
   * The settings that say where secrets are sent. Changing one drops the secrets, so that they cannot reach another
   * host.
   */
  addressFields?: string[];
  /** The operator's settings that it cannot work without. */
  operatorKeys?(settings: Partial<Settings>): string[];
  /** Who sees its posts, in words for a user who has not set it up yet. */
  usualAudience: string;
  audience(settings: Settings, userEmail: string): Audience;
  /** Whether a post states the visit's time, and so stays true when sent late. Otherwise it means "I am here now". */
  carriesTime: boolean;
  events: DeliveryEvent[];
  /** A departure is one more message to read, so it goes only to a destination that asks for departures. */
  departuresAreOptional?: true;
  /** It can be a follower's channel: a person reads each post as a message, or a program that is told whose it is. */
  carriesNews?: 'as-message' | 'as-data';
  /** For how long after an attempt the destination recognises a repeat, and makes no second post. */
  deduplicatesForMs: number;
  /** Absent where a check-in is sent as data alone. */
  defaultTemplate?: string;
  /** A note takes the place of a message that does not use it. */
  prefersNote?: true;
  /** Escapes a name that goes into a template, so that it is not read as markup. */
  asText?: (value: string) => string;
  /** The host that the user named, which must pass the guard. */
  host?(settings: Settings): { field: string; target: URL | { host: string; port: number } } | undefined;
  /** The most connections that one injector opens to one server, for kinds whose servers accept few. */
  maxConnections?: number;
  /** The address whose owner must confirm before anything else is sent to it. */
  recipient?(settings: Settings): string;
  /** It is one browser, which subscribes by itself and gets nothing once it has signed out. */
  isBrowser?: true;
  /** Makes the secret that the user is shown once. */
  newSecret?(): string;
  oauth?: OAuth<Settings, Credentials, Pending>;
  refresh?(connection: Connection<Settings, Credentials>): Promise<Grant<Credentials>>;
  venues?: 'required' | 'optional';
  /** Picks its own id from those that a user's venue was imported with. */
  venueIdOf?(venue: { swarmId?: string }): string | undefined;
  searchVenues?(connection: Connection<Settings, Credentials>, near: Position, query: string): Promise<Venue[]>;
  mostVisitedVenues?(connection: Connection<Settings, Credentials>): Promise<Venue[]>;
  checkedInByHand?(attempt: AttemptContext<Settings, Credentials>): Promise<boolean>;
  send(attempt: AttemptContext<Settings, Credentials>): Promise<Receipt>;
  /** Looks for the post of an attempt whose outcome is unknown. */
  readBack?(attempt: AttemptContext<Settings, Credentials>): Promise<Receipt | undefined>;
  /**
   * Deletes the post. It must also succeed if the service itself says that the post is gone, but not on a proxy's 404.
   */
  undo?(attempt: AttemptContext<Settings, Credentials>): Promise<void>;
  /** What is left after `undo`, in words for the user. */
  leftAfterUndo?: string;
  /** `undo` needs only the key, so a post whose outcome is unknown need not be read back first. */
  undoesByKey?: true;
  /**
   * Identifies the account, calendar or topic that holds the posts. A take-down waits while another one is connected.
   */
  accountOf?(connection: Connection<Settings, Credentials>): string | undefined;
  /** Sojourn serves the posts itself, so deleting the destination removes them. */
  isServedBySojourn?: true;
  /** Set for a destination that retains the user's current place, such as an MQTT broker. */
  currentPlace?: {
    /** The settings that say where the place is retained. */
    fields: string[];
    /** Publishes the place, and announces the destination to listeners such as Home Assistant. */
    show(connection: Connection<Settings, Credentials>, whereabouts: Whereabouts | GroupWhereabouts): Promise<void>;
    /** Removes everything that is retained there, with the devices of these members. */
    clear(connection: Connection<Settings, Credentials>, memberKeys: string[]): Promise<void>;
  };
  /** Tries the connection and posts nothing. */
  verify?(attempt: AttemptContext<Settings, Credentials>): Promise<void>;
  /** What a passed `verify` shows, in words for the user, where that is not a working connection. */
  verified?: string;
}
