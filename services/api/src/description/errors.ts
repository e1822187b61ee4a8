import { problemSchema } from '../http/errors.ts';
import { json, type Operation, type Reply, schemaOf } from './openapi.ts';

const content = json(schemaOf(problemSchema));
const headers: Reply['headers'] = { 'Retry-After': { description: 'In seconds.', schema: { type: 'integer' } } };

export const ERROR_REPLIES = {
  Refused: {
    description:
      'The request is wrong (400), names something that is missing or is not yours (404), conflicts with the present state (409), or is too large (413). `message` says what to change.',
    content,
  },
  Unauthorized: { description: 'The credential is missing, wrong or revoked.', content },
  Forbidden: { description: 'The credential lacks the role or scope, or its account is suspended.', content },
  TooMany: { description: 'Too many requests. Wait, and send it again.', headers, content },
  Unavailable: { description: 'Sojourn is busy or down. Wait, and send it again.', headers, content },
  Failed: { description: 'A fault in Sojourn, which the operator can find in the log.', content },
  RefusedPage: {
    description: 'A page that says what is wrong with the link, or JSON for a malformed request.',
    content: { 'text/html': { schema: { type: 'string' } }, ...content },
  },
} satisfies Record<string, Reply>;

export function errorReply(name: keyof typeof ERROR_REPLIES): { $ref: string } {
  return { $ref: `#/components/responses/${name}` };
}

/** The errors that a route under `/api/v1` can give. */
export function errorsOf({ security, responses }: Operation): Operation['responses'] {
  const isPage = Object.values(responses).some((reply) => 'content' in reply && reply.content?.['text/html']);
  return {
    ...(security.length > 0 && {
      401: errorReply('Unauthorized'),
      403: errorReply('Forbidden'),
      429: errorReply('TooMany'),
    }),
    '4XX': errorReply(isPage ? 'RefusedPage' : 'Refused'),
    503: errorReply('Unavailable'),
    '5XX': errorReply('Failed'),
  };
}
