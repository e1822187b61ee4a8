import type { Answers } from './port.ts';
import { oneLine, shortened } from './template.ts';

const LABEL_CHARACTERS = 40;

/** The likeliest answers first, so that a channel with few buttons can cut the list. Silence serves as a no. */
export function buttonsFor({ yes, no, others }: Answers): { label: string; url: string }[] {
  const venues = others.map(({ name, url }) => ({ label: shortened(oneLine(name), LABEL_CHARACTERS), url }));
  return [{ label: 'Yes', url: yes }, ...venues, { label: 'No', url: no }];
}

export function withCredit(text: string, answers: Answers | undefined): string {
  return answers?.credit ? `${text}\n${answers.credit}` : text;
}
