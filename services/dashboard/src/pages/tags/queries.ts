import { queryOptions } from '@tanstack/react-query';
import { api, body } from '../../api/client.ts';
import { VISITS_KEY } from '../../api/keys.ts';

export const tagsQuery = queryOptions({
  queryKey: [...VISITS_KEY, 'tags'],
  queryFn: async () => (await body(api.GET('/api/v1/tags'))).items.map(({ name }) => name),
});
