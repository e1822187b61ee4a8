export { applyInputs } from './apply-inputs.ts';
export { correctVisit, refusePrivatePlace } from './corrections.ts';
export { deleteVisit, deleteVisitsAt, eraseVisits } from './deletion.ts';
export { checkInByHand } from './manual.ts';
export { addNewPlaces, addPlaces, editPlaces } from './place-edits.ts';
export { answerQuestion, expireQuestions, isOpenQuestion } from './questions.ts';
export { recordDecision, type UserContext } from './record-events.ts';
export { startsCooldown } from './revision.ts';
