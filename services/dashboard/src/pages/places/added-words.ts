import { formatCount } from '../../format/amounts.ts';

export function addedWords(added: number, alreadyThere: number): string {
  return `Added ${formatCount(added, 'place')}.${alreadyThere ? ` You had ${alreadyThere} already.` : ''}`;
}
