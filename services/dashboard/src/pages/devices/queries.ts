import { queryOptions } from '@tanstack/react-query';
import { api, body } from '../../api/client.ts';

/** Every refetch renders again, even with unchanged data, so that “3 minutes ago” stays current. */
const LIVE = { refetchInterval: 5000, notifyOnChangeProps: 'all' } as const;

export const appsQuery = queryOptions({
  queryKey: ['phone-apps'],
  queryFn: () => body(api.GET('/api/v1/devices/apps')),
  staleTime: 60_000,
});

export const devicesQuery = queryOptions({
  queryKey: ['devices'],
  queryFn: () => body(api.GET('/api/v1/devices')),
  ...LIVE,
});

export const sourcesQuery = queryOptions({
  queryKey: ['sources'],
  queryFn: () => body(api.GET('/api/v1/sources')),
  ...LIVE,
});
