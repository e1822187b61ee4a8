import { areaSquareMetres } from '../geo/geometry.ts';
import type { Place } from '../geo/place.ts';
import { PlaceList } from './place-list.ts';
import { byRank } from './reach.ts';
import type { Rules } from './rules.ts';

/** A person's rules as they would be with this place added to their group's list, or changed. The list stays as it is. */
export function withListedPlace(rules: Rules, changed: Place): Rules {
  const { list, tagKeys } = rules.listed ?? { list: new PlaceList(), tagKeys: [] };
  const overlay = new PlaceList();
  overlay.set(changed);
  const near: PlaceList['near'] = (position, tags) =>
    [...list.near(position, tags).filter(({ id }) => id !== changed.id), ...overlay.near(position, tags)]
      .map((place) => ({ place, area: areaSquareMetres(place) }))
      .sort(byRank)
      .map(({ place }) => place);
  const get: PlaceList['get'] = (id, tags) => (id === changed.id ? overlay : list).get(id, tags);
  const longestCooldown = Math.max(list.longestCooldown, changed.cooldown);
  return { ...rules, listed: { tagKeys, list: { get, near, longestCooldown } } };
}
