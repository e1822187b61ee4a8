export { type Candidate, rankVenues, SURE, searchMetres, type UnnamedStay, type VenueGuess } from './rank.ts';
