import type { Routes } from '../http/api.ts';
import { bulkRoutes } from './bulk.ts';
import { placeCrudRoutes } from './crud.ts';

export const placeRoutes: Routes[] = [placeCrudRoutes, bulkRoutes];
