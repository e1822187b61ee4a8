import type { Routes } from '../http/api.ts';
import { deliveryRecordRoutes } from './deliveries.ts';
import { destinationRoutes } from './destinations.ts';
import { feedRoutes } from './feeds.ts';
import { kindRoutes } from './kinds.ts';
import { linkRoutes } from './links.ts';
import { noticeRoutes } from './notices.ts';
import { oauthRoutes } from './oauth.ts';
import { venueRoutes, venueSearchRoutes } from './venues.ts';

export const deliveryRoutes: Routes[] = [
  kindRoutes,
  destinationRoutes,
  oauthRoutes,
  venueSearchRoutes,
  venueRoutes,
  deliveryRecordRoutes,
  noticeRoutes,
  linkRoutes,
  feedRoutes,
];
