import type { Routes } from '../http/api.ts';
import { deliveryListRoutes, noticeRoutes } from './deliveries.ts';
import { destinationRoutes } from './destinations.ts';
import { kindRoutes } from './kinds.ts';
import { feedRoutes, linkRoutes } from './links.ts';
import { oauthRoutes } from './oauth.ts';
import { venueRoutes, venueSearchRoutes } from './venues.ts';

export const deliveryRoutes: Routes[] = [
  kindRoutes,
  destinationRoutes,
  oauthRoutes,
  venueSearchRoutes,
  venueRoutes,
  deliveryListRoutes,
  noticeRoutes,
  linkRoutes,
  feedRoutes,
];
