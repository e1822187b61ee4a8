export { actOnDelivery, retryWaiting, waitingAgain } from './actions.ts';
export { actionsOf, DELIVERY_ACTIONS, mayBePosted } from './choices.ts';
export { afterRestore, heldKinds, holdKind, isAlwaysRepeatable, markRestored, readControls } from './controls.ts';
export { fitsDailyCap } from './daily-cap.ts';
export {
  audienceOf,
  checkInOf,
  lacksYes,
  namesHiddenVenue,
  takesEvent,
  venueNamedBy,
  whyClosed,
  whyUnnamed,
  whyWithheld,
} from './destinations/audience.ts';
export { addressStamp } from './destinations/confirmation.ts';
export {
  confirmRecipient,
  connectDestination,
  finishOAuth,
  OAUTH_FLOW_MS,
  unsubscribeRecipient,
} from './destinations/connect.ts';
export {
  accountStamp,
  type ConnectionContext,
  connectionOf,
  deliveryTimeoutMs,
  httpClient,
  openSecrets,
  sealSecrets,
  withCredentials,
  withoutSecrets,
} from './destinations/connection.ts';
export {
  changeDestination,
  createDestination,
  DESTINATION_ADDED,
  deleteDestination,
  editDestination,
  missingOperatorKeys,
  replaceSecret,
  requireDestination,
} from './destinations/destinations.ts';
export { buildFeed, feedUrl, readFeed } from './destinations/feed.ts';
export { withoutHiddenVenues } from './destinations/hidden-venues.ts';
export { type DestinationOwner, type GroupOwner, getOwner, groupAsOwner, isGroup } from './destinations/owner.ts';
export { pushIdentityOf } from './destinations/push-identity.ts';
export { isSecretField } from './destinations/settings.ts';
export { clearShownPlace, invalidateShownPlace, recheckShownPlaces } from './destinations/shown-places.ts';
export { dismissDeviceNotices } from './device-notices.ts';
export { type EnqueueContext, enqueue, newDelivery } from './enqueue.ts';
export { forgetGroupNotices, tellMember, tellMembers } from './group-notices.ts';
export { deliveryKey, readVisitDeliveries } from './keys.ts';
export { type LinkClaims, linkUrl, openLink, sealLink } from './links.ts';
export { isChosenChannel, whyNoNews } from './news/channels.ts';
export { type FeedPosition, readEventFeed } from './news/event-feed.ts';
export { fencePublishers, forgetGroupNews, forgetMember } from './news/forget.ts';
export { GROUP_KINDS, whyPassedOver, whyShutOut } from './news/group-destinations.ts';
export { newsPost } from './news/post.ts';
export { presenceOf, STALE_AFTER_MS } from './news/presence.ts';
export { groupsWithPendingEvents, publishGroupEvents } from './news/publish.ts';
export { PENDING_EVENTS, reportGroupEvent } from './news/report.ts';
export { consentTo, hides, type Subject, subjectOf } from './news/standing.ts';
export { withdrawCheckIn, withdrawEvent } from './news/withdraw.ts';
export {
  addNotice,
  dismissNotice,
  type NoticeDraft,
  noticeId,
  notifyUser,
  reportInternalError,
  tellChannels,
} from './notices.ts';
export { planDeliveries, withdrawDeliveries } from './plan.ts';
export { postedToSwarm } from './swarm-posts.ts';
export { isMailConfigured, sendSystemMail } from './system-mail.ts';
export {
  ATTEMPT_OUTCOMES,
  ATTEMPT_STEPS,
  type Attempt,
  type Controls,
  DELIVERY_STATES,
  DESTINATION_STATUSES,
  type Delivery,
  type DeliveryState,
  type Destination,
  dailyCounts,
  deliveries,
  deliveryTables,
  destinations,
  NOTICE_KINDS,
  notices,
  type ShownPlace,
  shownPlaces,
} from './tables.ts';
export { closeTakeDown, reportStuckTakeDown } from './take-downs.ts';
