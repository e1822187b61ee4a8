import { Webhook } from 'standardwebhooks';
import { startStandIn } from './http.ts';

const REPLIES = { limit: { status: 429, headers: { 'retry-after': '3' } }, refusal: { status: 400 } };

/** A receiver that does as the standard asks: it verifies the signature and drops an id that it has seen. */
export async function startWebhook() {
  const standIn = await startStandIn({
    'POST /*': ({ segments: [id], accounts, headers, raw }) => {
      const account = accounts.get(id);
      if (account.revoked) return { status: 410 };
      return account.receive(() => {
        try {
          new Webhook(account.secret).verify(raw, headers);
        } catch {
          return { status: 401 };
        }
        const post = { id: headers['webhook-id'], ...JSON.parse(raw) };
        if (!account.posts.some(({ id }) => id === post.id)) account.posts.push(post);
        return { status: 204 };
      }, REPLIES);
    },
  });
  return { ...standIn, settings: ({ id }) => ({ url: `${standIn.url}/${id}` }) };
}
