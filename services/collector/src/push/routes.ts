import { gpsLogger } from '@sojourn/sources/push/gpslogger';
import { osmAnd } from '@sojourn/sources/push/osmand';
import { overland } from '@sojourn/sources/push/overland';
import { ownTracks } from '@sojourn/sources/push/owntracks';
import type { Protocol } from '@sojourn/sources/push/protocol';
import { script } from '@sojourn/sources/push/script';
import { traccarClient } from '@sojourn/sources/push/traccar-client';

export interface Route {
  name: string;
  protocol: Protocol;
  methods: string[];
  /** Fixes taken since the metrics were last read: a labelled counter is too slow to touch for each. */
  uncountedFixes: number;
}

export interface Target {
  route: Route;
  /** From the path, for apps that can send no header. */
  token: string | undefined;
  query: string;
}

function route(name: string, protocol: Protocol, methods = ['POST']): Route {
  return { name, protocol, methods, uncountedFixes: 0 };
}

export const ROUTES: Route[] = [
  route('owntracks', ownTracks),
  route('overland', overland),
  route('traccar', traccarClient, ['POST', 'GET']),
  route('osmand', osmAnd, ['GET', 'POST']),
  route('gpslogger', gpsLogger, ['GET', 'POST', 'PUT']),
  route('fixes', script),
];

/** An application's fixes for many people, which are counted like any route's. */
export const GROUP_ROUTE: Pick<Route, 'name' | 'uncountedFixes'> = { name: 'group', uncountedFixes: 0 };

const GROUP_PATH = /^\/ingest\/groups\/([^/?]+)\/fixes\/?(?:\?.*)?$/;
const PATH = /^\/ingest\/([a-z]+)(?:\/([^/?]+))?\/?(?:\?(.*))?$/;
const PLAIN_TARGETS = new Map<string, Target>(
  ROUTES.map((route) => [`/ingest/${route.name}`, { route, token: undefined, query: '' }]),
);

export function targetOf(url: string): Target | undefined {
  const plain = PLAIN_TARGETS.get(url);
  if (plain) return plain;
  const [, name, token, query = ''] = PATH.exec(url) ?? [];
  const route = ROUTES.find((each) => each.name === name);
  return route && { route, token, query };
}

export function groupIdOf(url: string): string | undefined {
  return GROUP_PATH.exec(url)?.[1];
}
