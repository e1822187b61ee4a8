import { searchText } from '@sojourn/core/text';

/** A derived column of tags. It `contains` what this gives for any one of them, and for no part of one. */
export function tagKeys(tags: readonly string[] = []): string | null {
  return tags.length > 0 ? `\n${tags.map(searchText).join('\n')}\n` : null;
}
