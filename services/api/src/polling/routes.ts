import type { Routes } from '../http/api.ts';

export const pollingRoutes: Routes[] = [];
