import { getUser } from '@sojourn/accounts';
import { answerQuestion } from '@sojourn/checkins';
import {
  actOnDelivery,
  confirmRecipient,
  deliveries,
  type LinkClaims,
  openLink,
  unsubscribeRecipient,
} from '@sojourn/delivery';
import { inTransaction, type Platform } from '@sojourn/platform';
import { NotFoundError } from '@sojourn/runtime/errors';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { htmlReply, ignoreBodies, page, showErrorsAsPages } from './page.ts';

const config = { access: 'anyone' } as const;
const params = z.object({ token: z.string().max(2000) });

async function answer(platform: Platform, link: LinkClaims<'answers'>): Promise<void> {
  const { userId, yes } = link;
  const user = await getUser(platform.store, userId);
  if (!user || user.suspended) throw new NotFoundError('link');
  if ('visitId' in link) {
    const venue = link.venueId ? { id: link.venueId } : undefined;
    return void (await answerQuestion(platform, userId, link.visitId, { yes, venue }));
  }
  await inTransaction(platform, async (transaction) => {
    const delivery = await transaction.store.get(deliveries, userId, link.deliveryId);
    if (delivery?.state === 'asking')
      await actOnDelivery(transaction, userId, link.deliveryId, yes ? 'approve' : 'dismiss');
  });
}

/** Mail scanners and link previews fetch every link, so a GET only shows the button that acts. */
export const linkRoutes: Routes = (api, platform) => {
  ignoreBodies(api);
  showErrorsAsPages(api);

  function addLink<Purpose extends 'answers' | 'confirmations' | 'unsubscriptions'>(
    purpose: Purpose,
    words: { summary: string; done: string; ask(link: LinkClaims<Purpose>): [text: string, button: string] },
    act: (platform: Platform, link: LinkClaims<Purpose>) => Promise<void>,
  ): void {
    const route = { config, schema: { summary: words.summary, params, response: htmlReply } };
    api.get(`/links/${purpose}/:token`, route, (request, reply) =>
      page(reply, ...words.ask(openLink(platform, purpose, request.params.token))),
    );
    api.post(`/links/${purpose}/:token`, route, async (request, reply) => {
      // ntfy's web app presses buttons from its own origin.
      reply.header('access-control-allow-origin', '*');
      await act(platform, openLink(platform, purpose, request.params.token));
      return page(reply, words.done);
    });
  }

  addLink(
    'answers',
    {
      summary: 'Answer a question',
      ask: ({ yes }) => (yes ? ['Check in?', 'Yes, check in'] : ['Leave this check-in out?', 'Do not check in']),
      done: 'Your answer is in.',
    },
    answer,
  );
  addLink(
    'confirmations',
    {
      summary: 'Confirm an e-mail address',
      ask: () => ['Receive these check-ins by e-mail? Every mail has a link that stops them.', 'Confirm'],
      done: 'Confirmed.',
    },
    confirmRecipient,
  );
  addLink(
    'unsubscriptions',
    {
      summary: 'Stop e-mails',
      ask: () => ['Stop these e-mails?', 'Unsubscribe'],
      done: 'You will get no more of them.',
    },
    unsubscribeRecipient,
  );
};
