import type { Routes } from '../http/api.ts';

export const deviceRoutes: Routes[] = [];
