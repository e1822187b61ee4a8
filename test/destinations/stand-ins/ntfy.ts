import { randomUUID } from 'node:crypto';
import { startStandIn } from './http.ts';

const error = (code, words) => ({
  status: Math.floor(code / 100),
  body: { code, http: Math.floor(code / 100), error: words },
});

/** Each account owns the topic of its id, which needs its token unless `isOpen` is set. */
function onTopic(topicOf, handle) {
  return (request) => {
    const owner = request.accounts.get(topicOf(request));
    if (request.headers.authorization && !request.account) return error(40_101, 'unauthorized');
    return owner.isOpen || request.account === owner ? handle(owner, request) : error(40_301, 'forbidden');
  };
}

export async function startNtfy() {
  const inPath = ({ segments }) => segments[0];
  const standIn = await startStandIn({
    // It keeps a repeat under one sequence id, as the real server does.
    'POST /': onTopic(
      ({ body }) => body.topic,
      (owner, { body, headers }) => {
        const post = { id: randomUUID(), event: 'message', sequence_id: headers['x-sequence-id'], ...body };
        return owner.receive(() => owner.posts.push(post) && { body: post }, {
          limit: error(42_901, 'limit reached: too many requests'),
          refusal: error(40_018, 'invalid request: actions invalid'),
        });
      },
    ),
    'GET /*/json': onTopic(inPath, ({ posts }, { query }) => ({
      body: posts.map((post) => (post.tags.includes(query.tags) ? `${JSON.stringify(post)}\n` : '')).join(''),
    })),
    'DELETE /*/*': onTopic(inPath, (owner, { segments }) => {
      owner.posts = owner.posts.filter((post) => post.sequence_id !== segments[1]);
      return { body: { event: 'message_delete' } };
    }),
  });
  return { ...standIn, settings: ({ id, token }) => ({ server: standIn.url, topic: id, token, protected: true }) };
}
