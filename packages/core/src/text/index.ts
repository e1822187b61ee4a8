/** In other scripts a mark is a vowel, or makes another letter. */
const ACCENTS = /(?<=[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{sc=Hebrew}\p{sc=Arabic}])\p{M}+/gu;

/** What Unicode does not take apart into a plain letter and a mark, and what phones type for an apostrophe. */
const PLAIN: Record<string, string> = {
  ...{ ø: 'o', ł: 'l', ß: 'ss', æ: 'ae', œ: 'oe', đ: 'd', ð: 'd', þ: 'th', ħ: 'h', ı: 'i', ς: 'σ' },
  ...{ '’': "'", '‘': "'" },
};
const NOT_PLAIN = new RegExp(`[${Object.keys(PLAIN).join('')}]`, 'g');

/** Text without its accents and letter case. Two tags are one where this makes them equal. */
export function searchText(text: string): string {
  const bare = text.normalize('NFKD').replace(ACCENTS, '').toLowerCase();
  return bare.replace(NOT_PLAIN, (letter) => PLAIN[letter] ?? letter).trim();
}

/** Each tag once, as it was first spelled. */
export function distinctTags(tags: readonly string[]): string[] {
  const seen = new Set<string>();
  return tags.filter((tag) => seen.size < seen.add(searchText(tag)).size);
}
