import type { Schemas } from '../../api/client.ts';
import { type Destination, receivesPlace } from '../places/audience.tsx';
import { announces, type Place } from '../places/modes.ts';

/** What keeps a thing from working, as words that follow its name. Undefined where nothing does. */
type Obstacle = string | undefined;

const UNREADY: Record<Destination['status'], Obstacle> = {
  ready: undefined,
  confirming: 'waits for its address to be confirmed',
  connecting: 'is not connected yet',
  reconnect: 'needs reconnecting',
};

export function phoneObstacle({ firstFixAt, wrongClock }: Schemas['Device']): Obstacle {
  if (wrongClock) return 'has a wrong clock';
  return firstFixAt ? undefined : 'has sent no fix yet';
}

export function sourceObstacle({ status }: Schemas['PolledSource']): Obstacle {
  return status === 'active' ? undefined : `is ${status}`;
}

export function destinationObstacle(destination: Destination, places: Place[]): Obstacle {
  if (destination.status !== 'ready') return UNREADY[destination.status];
  if (destination.failing) return 'is failing';
  if (!destination.enabled || !destination.sendsCheckins) return 'is switched off for check-ins';
  const announced = places.filter(announces);
  // With no place yet, what counts is whether it would get a new one.
  const isReached =
    announced.length > 0 ? announced.some(({ id }) => receivesPlace(destination, id)) : receivesPlace(destination);
  return isReached ? undefined : 'has no place switched on';
}

/** Those that work, and a sentence on the first that does not. */
export function sortOut<Item extends { name: string }>(
  items: Item[],
  obstacleOf: (item: Item) => Obstacle,
): { made: Item[]; unfinished: string | undefined } {
  const held = items.find(obstacleOf);
  return { made: items.filter((item) => !obstacleOf(item)), unfinished: held && `${held.name} ${obstacleOf(held)}.` };
}
