import type { Routes } from '../http/api.ts';
import { backTestRoutes } from './back-tests.ts';
import { fixRoutes } from './fixes.ts';
import { nearMissRoutes } from './near-misses.ts';
import { retentionRoutes } from './retention.ts';
import { suggestionRoutes } from './suggestions.ts';
import { whyNotRoutes } from './why-not.ts';

export const historyRoutes: Routes[] = [
  fixRoutes,
  retentionRoutes,
  nearMissRoutes,
  whyNotRoutes,
  backTestRoutes,
  suggestionRoutes,
];
