import type { Routes } from '../http/api.ts';
import { deviceCrudRoutes, phoneAppRoutes } from './devices.ts';

export const deviceRoutes: Routes[] = [deviceCrudRoutes, phoneAppRoutes];
