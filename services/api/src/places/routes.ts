import type { Routes } from '../http/api.ts';
import { bulkRoutes } from './bulk.ts';
import { crudRoutes } from './crud.ts';

export const placeRoutes: Routes[] = [crudRoutes, bulkRoutes];
