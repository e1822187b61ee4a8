const PARAMETER = /^\{(.+)\}$/;

function pascalCase(text: string): string {
  return text.replace(/(?:^|[^a-z\d]+)(.)/gi, (_, letter: string) => letter.toUpperCase());
}

function singular(word: string): string {
  if (word === 'people') return 'person';
  return word.replace(/ies$/, 'y').replace(/(?<=ss|x)es$|(?<!s)s$/, '');
}

/** Whether the segment is a parameter that picks one of the things that the word before it names. */
function picksOneOf(word: string, segment = ''): boolean {
  const one = singular(word);
  return one !== word && ['{id}', `{${one}}`, `{${one}Id}`].includes(segment);
}

/**
 * The method, and then the path's words. A plural with its id becomes the singular, and any other parameter follows
 * `By`. So `GET /api/v1/groups/{groupId}/places` is `getGroupPlaces`, whatever other routes there are.
 */
export function operationIdOf(method: string, path: string): string {
  const segments = path.replace(/^(\/api\/v1)?\//, '').split('/');
  const words = segments.map((segment, i) => {
    if (picksOneOf(segments[i - 1] ?? '', segment)) return '';
    return picksOneOf(segment, segments[i + 1]) ? singular(segment) : segment.replace(PARAMETER, 'by-$1');
  });
  return method + words.map(pascalCase).join('');
}
