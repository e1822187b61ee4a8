import type { Routes } from '../http/api.ts';
import { sourceProbeRoutes } from './probes.ts';
import { sourceCrudRoutes } from './sources.ts';

export const pollingRoutes: Routes[] = [sourceCrudRoutes, sourceProbeRoutes];
