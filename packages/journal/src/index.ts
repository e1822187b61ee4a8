export { SURE, type VenueGuess } from '@sojourn/core/ranking';
export { deletedDuring, isKnownVisit, wasDeletedWithoutTime } from './deleted-visits.ts';
export { foundDuring, foundTimesOf, withFoundEnd } from './found-times.ts';
export { chooseVenue, type VenueChoice } from './guesses/choose.ts';
export { guessVenues } from './guesses/guess.ts';
export { type Contents, type FileToImport, readContents } from './imports/contents.ts';
export { Detected } from './imports/detected.ts';
export { sharesHalfOfBoth } from './imports/entries.ts';
export { importHistory } from './imports/history.ts';
export { addJob, currentJob, listJobs, runJob, trackJob } from './imports/jobs.ts';
export { type CheckedPlaces, checkPlaces } from './imports/places.ts';
export { canUndo, type ImportJob, importJobs, importTables } from './imports/tables.ts';
export { undoImport } from './imports/undo.ts';
export { calendarOf } from './reports/calendar.ts';
export { distanceIn } from './reports/distance.ts';
export { periodAround } from './reports/periods.ts';
export { placeReport } from './reports/place.ts';
export { ALL_DAYS, type DayRange, selectVisits } from './reports/selection.ts';
export { type Timesheet, type TimesheetQuery, timesheet } from './reports/timesheet.ts';
export { townsOf } from './reports/towns.ts';
export { visitedIn } from './reports/visited.ts';
export { visitsFound, visitsTagged } from './search.ts';
export { fillGap } from './silences/fill.ts';
export { applyLateFixes, measureVisits } from './silences/from-fixes.ts';
export { turnStayIntoVisit } from './stay-visits.ts';
export { isCovered, isVisitOfStay, SAME_SPOT_METRES } from './stays/covered.ts';
export { deleteStay } from './stays/delete.ts';
export { momentOfStay, requireStay, unstoredStays, type VisibleStay, visibleStays } from './stays/read.ts';
export { cedeStays, clearStays, isStayKept, recordStay, storedDuring } from './stays/record.ts';
export {
  deletedVisits,
  expiryOf,
  isKeptAsStay,
  VISIT_ORIGINS,
  VISIT_STATUSES,
  type VisitField,
  type VisitRecord,
  visitIdOf,
  visits,
} from './tables.ts';
export { listTags, tagsByPlace } from './tags.ts';
export { gapsOf, openGapsOf, timeSpent } from './time-spent.ts';
export { editVenue } from './venue-edits.ts';
export {
  changeVisit,
  countVisitsSoFar,
  getVisit,
  isGuessed,
  keptMsOf,
  MOST_NOTE_CHARACTERS,
  newVisitRecord,
  placeSummary,
  QUESTION_OPEN_MS,
  requireVisibleVisit,
  requireVisit,
  timeOfVisit,
  venueSummary,
  withoutSpareSpot,
} from './visits.ts';
