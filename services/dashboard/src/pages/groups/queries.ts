import { queryOptions } from '@tanstack/react-query';
import { api, body, type Schemas } from '../../api/client.ts';
import { inTurn } from '../../api/in-turn.ts';
import { DESTINATIONS_KEY, EXPECTATIONS_KEY, GROUPS_KEY, NOTICES_KEY, PLACES_KEY } from '../../api/keys.ts';
import { listOf } from '../venues/words.ts';

export type Group = Schemas['Group'];
export type GroupPlace = Schemas['GroupPlace'];
export type Member = Schemas['GroupMember'];

/** A group, with what most of its pages need. */
export interface Household {
  group: Group;
  members: Member[];
  /** All that a member shares, or that the user follows or must agree to again, and the first few others. */
  places: GroupPlace[];
  hasMorePlaces: boolean;
  sharing: Schemas['Sharing'];
}

/** Other people change a group while its page is open. */
export const LIVE = { refetchInterval: 5000 };

/** An agreement is also one of the member's own places, and expected arrivals and follows hang on both. */
export const CHANGED_KEYS = [GROUPS_KEY, PLACES_KEY, EXPECTATIONS_KEY, DESTINATIONS_KEY, NOTICES_KEY];

export function inGroup(groupId: string): { path: { groupId: string } } {
  return { path: { groupId } };
}

export const LISTED_PLACES = 30;

export function readPlaces(
  groupId: string,
  query: { search?: string; box?: string; limit: number },
  signal?: AbortSignal,
): Promise<{ items: GroupPlace[]; next: string | null }> {
  return body(api.GET('/api/v1/groups/{groupId}/places', { params: { ...inGroup(groupId), query }, signal }));
}

export function readPlace(groupId: string, id: string): Promise<GroupPlace> {
  return body(api.GET('/api/v1/groups/{groupId}/places/{id}', { params: { path: { groupId, id } } }));
}

export const groupsQuery = queryOptions({
  queryKey: [...GROUPS_KEY, 'all'],
  queryFn: async () => (await body(api.GET('/api/v1/groups'))).items,
});

export function householdQuery(groupId: string) {
  const params = inGroup(groupId);
  return queryOptions({
    queryKey: [...GROUPS_KEY, groupId, 'household'],
    /** Null for a group that the user is not in, or no longer. */
    async queryFn(): Promise<Household | null> {
      const group = (await body(api.GET('/api/v1/groups'))).items.find(({ id }) => id === groupId);
      if (!group) return null;
      const [members, first, inUse, sharing] = await Promise.all([
        body(api.GET('/api/v1/groups/{groupId}/members', { params })),
        readPlaces(groupId, { limit: LISTED_PLACES }),
        body(api.GET('/api/v1/groups/{groupId}/places-in-use', { params })),
        body(api.GET('/api/v1/groups/{groupId}/sharing', { params })),
      ]);
      const hasMorePlaces = first.next !== null;
      const others = first.items.filter(({ id }) => !inUse.items.some((place) => place.id === id));
      const places = hasMorePlaces ? [...inUse.items, ...others] : first.items;
      return { group, members: members.items, places, hasMorePlaces, sharing };
    },
    refetchInterval: 15_000,
  });
}

export function nameOf(members: Member[], userId: string | null): string {
  return members.find(({ id }) => id === userId)?.name ?? 'A former member';
}

/** The names of those who share a place: '' for nobody. */
export function sharersOf(members: Member[], placeId: string): string {
  return listOf(members.filter(({ places }) => places.includes(placeId)).map(({ name }) => name));
}

interface SharingChange {
  /** The place as it was shown. */
  agreeTo?: GroupPlace;
  /** A place's id. */
  decline?: string;
  sharesSilence?: boolean;
}

/** The other agreements are sent with the versions that were agreed, so one that has just lapsed is not renewed. */
export function changeSharing(groupId: string, { agreeTo, decline, sharesSilence }: SharingChange): Promise<unknown> {
  const params = inGroup(groupId);
  return inTurn(async () => {
    const before = await body(api.GET('/api/v1/groups/{groupId}/sharing', { params }));
    const versions = { ...before.versions, ...(agreeTo && { [agreeTo.id]: agreeTo.version }) };
    const places = Object.keys(versions).filter((id) => id !== decline);
    const choice = { places, versions, sharesSilence, declined: decline ? [decline] : [] };
    return body(api.PUT('/api/v1/groups/{groupId}/sharing', { params, body: choice }));
  });
}
