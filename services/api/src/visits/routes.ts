import type { Routes } from '../http/api.ts';
import { checkinRoutes } from './checkins.ts';
import { exportRoutes } from './export.ts';
import { listRoutes } from './lists.ts';
import { nowRoutes } from './now.ts';
import { pauseRoutes } from './pause.ts';
import { questionRoutes } from './questions.ts';
import { trialRoutes } from './trials.ts';

export const visitRoutes: Routes[] = [
  listRoutes,
  exportRoutes,
  checkinRoutes,
  questionRoutes,
  trialRoutes,
  nowRoutes,
  pauseRoutes,
];
