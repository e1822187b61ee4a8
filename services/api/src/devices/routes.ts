import type { Routes } from '../http/api.ts';
import { deviceCrud } from './devices.ts';

export const deviceRoutes: Routes[] = [deviceCrud];
