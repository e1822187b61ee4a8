import type { Routes } from '../http/api.ts';
import { sourceProbes } from './probes.ts';
import { sourceCrud } from './sources.ts';

export const pollingRoutes: Routes[] = [sourceCrud, sourceProbes];
