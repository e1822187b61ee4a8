import { queryOptions } from '@tanstack/react-query';
import { api, body, type Schemas } from '../../api/client.ts';
import { EXPECTATIONS_KEY } from '../../api/keys.ts';

export type Expectation = Schemas['Expectation'];
export type Schedule = Pick<Expectation, 'by' | 'days' | 'daysOff'>;

/** A group's, or without one all in which the user is expected. */
export function expectationsQuery(groupId?: string) {
  return queryOptions({
    queryKey: [...EXPECTATIONS_KEY, groupId],
    queryFn: () =>
      groupId
        ? body(api.GET('/api/v1/groups/{groupId}/expectations', { params: { path: { groupId } } }))
        : body(api.GET('/api/v1/expectations')),
    refetchInterval: 15_000,
  });
}

export function changeExpectation(
  { id, group }: Expectation,
  changes: Partial<Schedule & Pick<Expectation, 'skipToday'>>,
): Promise<unknown> {
  if (!group) return body(api.PATCH('/api/v1/expectations/{id}', { params: { path: { id } }, body: changes }));
  const params = { path: { groupId: group.id, id } };
  return body(api.PATCH('/api/v1/groups/{groupId}/expectations/{id}', { params, body: changes }));
}

export function deleteExpectation({ id, group }: Expectation): Promise<unknown> {
  if (!group) return body(api.DELETE('/api/v1/expectations/{id}', { params: { path: { id } } }));
  return body(
    api.DELETE('/api/v1/groups/{groupId}/expectations/{id}', { params: { path: { groupId: group.id, id } } }),
  );
}
