export { decide, historyNeeded, type Input, initialState, type Outcome, type TrackState } from './decide.ts';
export type { Decision, Departure, KeptFix, NearMiss, SetAsideReason, Silence, Stay, Visit } from './decision.ts';
export { type OpenSilence, UNANNOUNCED_REASONS, type UnannouncedReason } from './decision.ts';
export { applyEdit, type CheckinTimes, type Edit, manualCheckin, REPORTED_WITHIN_MS } from './edits.ts';
export { forgetPositionsBefore, forgetRange, isErased, withoutErasure } from './erasure.ts';
export {
  addSilences,
  isStated,
  openSilenceAt,
  QUIET_AFTER_MS,
  quietAt,
  replaceSilences,
  silencesBetween,
} from './gaps.ts';
export {
  decideForGroup,
  fixForGroup,
  type GroupDecision,
  type GroupState,
  initialGroupState,
  isAgreed,
} from './groups.ts';
export { placeTimeId } from './ids.ts';
export { isOffRecord, MAX_FIX_AGE_MS } from './intake.ts';
export type { History, RecordedVisit, RerunRange } from './late.ts';
export { makeMemberRules, sharedPlaceById } from './member-rules.ts';
export { accuracyOf, SHARP_METRES } from './motion.ts';
export { PlaceList } from './place-list.ts';
export { isCoarseFixAtRest, isPrivateStay, markerOf, masked, surroundsPrivate } from './privacy.ts';
export {
  forJournaledFixes,
  indexPauses,
  longestCooldownMs,
  makeRules,
  type Pause,
  pauseDuring,
  placeById,
  placesNear,
  type Rules,
} from './rules.ts';
export { isVisitAtTime } from './same-visit.ts';
export { draftOf, trackOf } from './state.ts';
export { mergeStay, openStays, reviseStays, staysWithout } from './stays.ts';
export { LONGEST_SILENCE_MS } from './stops.ts';
export { withListedPlace } from './with-place.ts';
export { formatDuration, formatMoment } from './wording.ts';
