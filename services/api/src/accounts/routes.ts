import type { Routes } from '../http/api.ts';

export const accountRoutes: Routes[] = [];
