import type { Routes } from '../http/api.ts';
import { deadLetterRoutes } from './dead-letters.ts';
import { holdRoutes } from './holds.ts';
import { revealRoutes } from './reveals.ts';
import { statusRoutes } from './status.ts';

export const adminRoutes: Routes[] = [statusRoutes, deadLetterRoutes, holdRoutes, revealRoutes];
