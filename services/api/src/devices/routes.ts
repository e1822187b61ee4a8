import type { Routes } from '../http/api.ts';
import { deviceCrud, phoneApps } from './devices.ts';

export const deviceRoutes: Routes[] = [deviceCrud, phoneApps];
