import { adminUserRoutes } from './accounts/admin-user-routes.ts';
import { installationRoutes } from './accounts/installation-routes.ts';
import { invitationRoutes } from './accounts/invitation-routes.ts';
import { meRoutes } from './accounts/me-routes.ts';
import { oidcLinkRoutes, oidcSignInRoutes } from './accounts/oidc-routes.ts';
import { passwordRoutes, resetRoutes } from './accounts/password-routes.ts';
import { sessionRoutes } from './accounts/session-routes.ts';
import { signInRoutes } from './accounts/sign-in-routes.ts';
import { signUpRoutes } from './accounts/sign-up-routes.ts';
import { tokenRoutes } from './accounts/token-routes.ts';
import { twoFactorRoutes } from './accounts/two-factor-routes.ts';
import { catalogueRoutes } from './admin/catalogue.ts';
import { deadLetterRoutes } from './admin/dead-letters.ts';
import { holdRoutes } from './admin/holds.ts';
import { privateHostRoutes } from './admin/private-hosts.ts';
import { revealRoutes } from './admin/reveals.ts';
import { statusRoutes } from './admin/status.ts';
import { groupBackTestRoutes } from './applications/back-tests.ts';
import { eventRoutes } from './applications/events.ts';
import { keyRoutes } from './applications/keys.ts';
import { adminGroupRoutes, limitRoutes } from './applications/limits.ts';
import { peopleRoutes } from './applications/people.ts';
import { personDeviceRoutes } from './applications/person-devices.ts';
import { personVisitRoutes } from './applications/person-visits.ts';
import { placeListRoutes } from './applications/places.ts';
import { visitorRoutes } from './applications/visitors.ts';
import { deliveryRecordRoutes } from './deliveries/deliveries.ts';
import { destinationRoutes } from './deliveries/destinations.ts';
import { feedRoutes } from './deliveries/feeds.ts';
import { kindRoutes } from './deliveries/kinds.ts';
import { linkRoutes } from './deliveries/links.ts';
import { noticeRoutes } from './deliveries/notices.ts';
import { connectRoutes, oauthRoutes } from './deliveries/oauth.ts';
import { OF_GROUP, OWN } from './deliveries/scope.ts';
import { venueRoutes } from './deliveries/venues.ts';
import { deviceCrudRoutes, phoneAppRoutes } from './devices/devices.ts';
import { groupCheckInRoutes } from './groups/checkins.ts';
import { groupExpectationRoutes, ownExpectationRoutes } from './groups/expectations.ts';
import { followingRoutes } from './groups/following.ts';
import { groupRoutes, memberRoutes } from './groups/groups.ts';
import { groupInvitationRoutes } from './groups/invitations.ts';
import { groupPlaceRoutes } from './groups/places.ts';
import { placesInUseRoutes } from './groups/places-in-use.ts';
import { sharingRoutes } from './groups/sharing.ts';
import { toldRoutes } from './groups/told.ts';
import { backTestRoutes } from './history/back-tests.ts';
import { fixRoutes } from './history/fixes.ts';
import { journalSettingsRoutes } from './history/journal-settings.ts';
import { nearMissRoutes } from './history/near-misses.ts';
import { retentionRoutes } from './history/retention.ts';
import { suggestionRoutes } from './history/suggestions.ts';
import { whyNotRoutes } from './history/why-not.ts';
import type { Routes } from './http/api.ts';
import { historyImportRoutes } from './imports/history.ts';
import { placeImportRoutes } from './imports/places.ts';
import { stayRoutes } from './journal/stays.ts';
import { tagRoutes } from './journal/tags.ts';
import { timelineRoutes } from './journal/timeline.ts';
import { bulkRoutes } from './places/bulk.ts';
import { placeCrudRoutes } from './places/crud.ts';
import { placeFromVenueRoutes } from './places/from-venue.ts';
import { sourceProbeRoutes } from './polling/probes.ts';
import { sourceCrudRoutes } from './polling/sources.ts';
import { reportRoutes } from './reports/reports.ts';
import { ownVenueRoutes } from './venues/venues.ts';
import { checkinRoutes } from './visits/checkins.ts';
import { visitEditRoutes } from './visits/edits.ts';
import { exportRoutes } from './visits/export.ts';
import { listRoutes } from './visits/lists.ts';
import { nowRoutes } from './visits/now.ts';
import { pauseRoutes } from './visits/pause.ts';
import { questionRoutes } from './visits/questions.ts';
import { trialRoutes } from './visits/trials.ts';
import { stayCheckinRoutes } from './visits/venues.ts';

/** By the tag under which the OpenAPI document lists them. */
export const ROUTES: Record<string, Routes[]> = {
  'sign-in': [installationRoutes, signInRoutes, signUpRoutes, resetRoutes, oidcSignInRoutes],
  account: [meRoutes, passwordRoutes, twoFactorRoutes, oidcLinkRoutes, sessionRoutes, tokenRoutes],
  places: [placeCrudRoutes, bulkRoutes, placeFromVenueRoutes],
  devices: [deviceCrudRoutes, phoneAppRoutes],
  'polled sources': [sourceCrudRoutes, sourceProbeRoutes],
  venues: [ownVenueRoutes],
  'check-ins': [listRoutes, exportRoutes, checkinRoutes, visitEditRoutes, stayCheckinRoutes, trialRoutes],
  questions: [questionRoutes],
  'expected arrivals': [groupExpectationRoutes, ownExpectationRoutes],
  timeline: [timelineRoutes, stayRoutes, tagRoutes],
  reports: [reportRoutes],
  now: [nowRoutes, pauseRoutes],
  history: [fixRoutes, retentionRoutes, journalSettingsRoutes],
  explanations: [nearMissRoutes, whyNotRoutes, backTestRoutes, suggestionRoutes],
  destinations: [kindRoutes, destinationRoutes(OWN), connectRoutes(OWN), oauthRoutes, venueRoutes],
  deliveries: [deliveryRecordRoutes(OWN), noticeRoutes],
  'group check-ins': [groupCheckInRoutes],
  'group destinations': [destinationRoutes(OF_GROUP), connectRoutes(OF_GROUP), deliveryRecordRoutes(OF_GROUP)],
  'group events': [eventRoutes, visitorRoutes],
  following: [followingRoutes, toldRoutes],
  groups: [groupRoutes, memberRoutes, groupInvitationRoutes, sharingRoutes, limitRoutes],
  'group keys': [keyRoutes],
  'group places': [groupPlaceRoutes, placesInUseRoutes, placeListRoutes],
  people: [peopleRoutes, personDeviceRoutes, personVisitRoutes, groupBackTestRoutes],
  links: [linkRoutes, feedRoutes],
  imports: [historyImportRoutes, placeImportRoutes],
  admin: [
    adminUserRoutes,
    adminGroupRoutes,
    invitationRoutes,
    statusRoutes,
    deadLetterRoutes,
    holdRoutes,
    privateHostRoutes,
    revealRoutes,
    catalogueRoutes,
  ],
};
