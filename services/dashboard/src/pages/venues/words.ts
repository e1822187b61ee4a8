import type { Schemas } from '../../api/client.ts';

export type Stay = Schemas['Stay'];
export type Guess = Schemas['VenueGuess'];

/** The least probability for each wording. "Probably" must be right clearly more often than not. */
const LIKELIHOODS: [least: number, words: string][] = [
  [0.9, 'Very likely'],
  [0.6, 'Probably'],
  [0.25, 'Perhaps'],
];

export function likelihoodOf({ probability }: Pick<Guess, 'probability'>): string {
  return LIKELIHOODS.find(([least]) => probability >= least)?.[1] ?? 'Just possibly';
}

/** "Probably Corner Café", or what can be said of a stay with no venue near it. */
export function titleOf({ venues: [guess], town }: Pick<Stay, 'venues' | 'town'>): string {
  if (guess) return `${likelihoodOf(guess)} ${guess.name}`;
  return town ? `Somewhere in ${town}` : 'Somewhere unnamed';
}

/** "fast_food", as OpenStreetMap has it, reads "Fast food". */
export function categoryOf({ category }: { category?: string | null }): string | undefined {
  const words = category?.replaceAll('_', ' ');
  return words && words.charAt(0).toUpperCase() + words.slice(1);
}

export function listOf(names: string[]): string {
  return new Intl.ListFormat('en-GB').format(names);
}
