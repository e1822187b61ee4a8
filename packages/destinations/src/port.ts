import type { Position } from '@sojourn/core/geo/fix';
import type { Place } from '@sojourn/core/geo/place';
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
] as const;
export type DeliveryEvent = (typeof DELIVERY_EVENTS)[number];

/** What a destination may know of a visit. */
export interface CheckIn {
  id: string;
  number: number | null;
  place: Pick<Place, 'id' | 'name' | 'lat' | 'lon' | 'timeZone'>;
  arrivedAt: number;
  leftAt: number | null;
  leftUncertain: boolean;
  weak: boolean;
  late: boolean;
  trial: boolean;
}

/** What a delivery says. It is stored before the first attempt, and every attempt says the same. */
export interface Post {
  event: DeliveryEvent;
  createdAt: number;
  /** Plain text. Empty for a check-in to a kind that has no template. */
  text: string;
  checkIn?: CheckIn;
  /** A page that a notice offers to open. */
  link?: string;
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

/** Where the user is, as far as a destination may know. It is `unknown` while it may be told nothing. */
export type Whereabouts = CheckIn | 'away' | 'unknown';

/** One user's destination, and the means to reach it. */
export interface Connection<Settings = unknown, Credentials = unknown> {
  destinationId: string;
  userId: string;
  settings: Settings;
  /** What Sojourn obtained or made, as opposed to what the user typed. */
  credentials: Credentials;
  env: Environment;
  guard: HostGuard;
  http(): Promise<AxiosInstance>;
  timeoutMs: number;
}

/** One attempt at one delivery. */
export interface Call<Settings = unknown, Credentials = unknown> extends Connection<Settings, Credentials> {
  /** The idempotency key: 32 hex digits. */
  key: string;
  /** The key of the same visit's arrival, which names what a departure or correction changes. */
  arrivalKey: string;
  post: Post;
  /** When an earlier attempt began that may have got through. */
  doubtSince: number | undefined;
  receipt: Receipt | undefined;
  /** The check-in as it stands now. */
  latest: CheckIn | undefined;
  venueId: string | undefined;
  whereabouts(): Promise<Whereabouts>;
  /** Waits until the destination has been announced, and its listeners have had time to subscribe. */
  untilSubscribed(): Promise<void>;
  /** Addresses that act without signing in. `answers` is set on a question. */
  links(): { answers?: { yes: string; no: string }; confirm: string; unsubscribe: string };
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
  /** Flat. Each field's `meta` has a `title`, and `writeOnly` where it is a secret. */
  settings: z.ZodObject & z.ZodType<Settings>;
  /** The settings that say where secrets go. Changing one drops them, so that they cannot be sent elsewhere. */
  addressFields?: string[];
  /** The operator's settings that it cannot work without. */
  operatorKeys?(settings: Partial<Settings>): string[];
  /** Who sees it, in general, before there are settings to go by. */
  usualAudience: string;
  audience(settings: Settings, userEmail: string): Audience;
  /** A post states its own time, so it stays true when late. Without this, a post says "I am here". */
  carriesTime: boolean;
  events: DeliveryEvent[];
  /** For how long after an attempt the destination takes a repeat for the same post. */
  deduplicatesForMs: number;
  /** Absent where a check-in is sent as data alone. */
  defaultTemplate?: string;
  /** Keeps a name that goes into a template from being read as markup. */
  asText?: (value: string) => string;
  /** The host that the user named, which must pass the guard. */
  host?(settings: Settings): { field: string; target: URL | { host: string; port: number } } | undefined;
  /** The most connections that one injector opens to one server, where that is few. */
  maxConnections?: number;
  /** Who must confirm before anything else is sent. */
  recipient?(settings: Settings): string;
  /** Makes the secret that the user is shown once. */
  newSecret?(): string;
  oauth?: OAuth<Settings, Credentials, Pending>;
  refresh?(connection: Connection<Settings, Credentials>): Promise<Grant<Credentials>>;
  venues?: 'required' | 'optional';
  searchVenues?(connection: Connection<Settings, Credentials>, near: Position, query: string): Promise<Venue[]>;
  mostVisitedVenues?(connection: Connection<Settings, Credentials>): Promise<Venue[]>;
  checkedInByHand?(call: Call<Settings, Credentials>): Promise<boolean>;
  send(call: Call<Settings, Credentials>): Promise<Receipt>;
  /** Looks for the post of an attempt whose outcome is unknown. */
  readBack?(call: Call<Settings, Credentials>): Promise<Receipt | undefined>;
  /** Must succeed where the post is gone already, and only on the service's own word: a proxy's 404 is not that. */
  undo?(call: Call<Settings, Credentials>): Promise<void>;
  /** What is left after `undo`, in words for the user. */
  leftAfterUndo?: string;
  /** `undo` needs no receipt, so a post in doubt need not be read back first. */
  undoesByKey?: true;
  /** Names the account, calendar or topic that holds the posts. Only there can they be taken down. */
  accountOf?(connection: Connection<Settings, Credentials>): string | undefined;
  /** Its posts are gone once the destination is. */
  isServedBySojourn?: true;
  /** Set where the destination keeps saying where the user is, until it is told otherwise. */
  currentPlace?: {
    /** The settings that say where that is kept. */
    fields: string[];
    /** Also announces the destination to whatever listens there. */
    show(connection: Connection<Settings, Credentials>, whereabouts: Whereabouts): Promise<void>;
    /** Removes all that is kept there. */
    clear(connection: Connection<Settings, Credentials>): Promise<void>;
  };
  /** Tries the connection and posts nothing. */
  verify?(connection: Connection<Settings, Credentials>): Promise<void>;
}
