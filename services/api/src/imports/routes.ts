import type { Routes } from '../http/api.ts';
import { historyImportRoutes } from './history.ts';
import { placeImportRoutes } from './places.ts';

export const importRoutes: Routes[] = [historyImportRoutes, placeImportRoutes];
