import type { Routes } from '../http/api.ts';
import { backTestRoutes } from './back-tests.ts';
import { fixRoutes } from './fixes.ts';
import { keepingRoutes } from './keeping.ts';
import { nearMissRoutes } from './near-misses.ts';
import { suggestionRoutes } from './suggestions.ts';
import { whyNotRoutes } from './why-not.ts';

export const historyRoutes: Routes[] = [
  fixRoutes,
  keepingRoutes,
  nearMissRoutes,
  whyNotRoutes,
  backTestRoutes,
  suggestionRoutes,
];
