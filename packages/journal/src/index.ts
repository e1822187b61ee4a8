export { SURE, type VenueGuess } from '@sojourn/core/ranking';
export { deletedDuring, isKnownVisit } from './deleted-visits.ts';
export { chooseVenue, type VenueChoice } from './guesses/choose.ts';
export { guessVenues } from './guesses/guess.ts';
export { type Contents, type FileToImport, readContents } from './imports/contents.ts';
export { importHistory } from './imports/history.ts';
export { addJob, currentJob, listJobs, runJob, trackJob } from './imports/jobs.ts';
export { type CheckedPlaces, checkPlaces } from './imports/places.ts';
export { canUndo, type ImportJob, importJobs, importTables } from './imports/tables.ts';
export { undoImport } from './imports/undo.ts';
export { turnStayIntoVisit } from './stay-visits.ts';
export { deleteStay } from './stays/delete.ts';
export { requireStay, unstoredStays, type VisibleStay, visibleStays } from './stays/read.ts';
export { clearStays, isStayKept, recordStay } from './stays/record.ts';
export {
  deletedVisits,
  VISIT_ORIGINS,
  VISIT_STATUSES,
  type VisitField,
  type VisitRecord,
  visitIdOf,
  visits,
} from './tables.ts';
export {
  changeVisit,
  countVisitsSoFar,
  getVisit,
  isGuessed,
  newVisitRecord,
  placeSummary,
  requireVisibleVisit,
  requireVisit,
  timeOfVisit,
  venueSummary,
} from './visits.ts';
