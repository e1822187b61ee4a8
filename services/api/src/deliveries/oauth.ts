import { getAccount } from '@sojourn/accounts';
import { SECOND } from '@sojourn/core/time';
import { connectDestination, finishOAuth, OAUTH_FLOW_MS, openLink, requireDestination } from '@sojourn/delivery';
import { SendFailure } from '@sojourn/destinations/failure';
import type { Platform } from '@sojourn/platform';
import { InputError } from '@sojourn/runtime/errors';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { id } from '../http/schemas.ts';
import { destinationJson, destinationSchema } from './destination-views.ts';
import { orFailedDependency } from './failed-dependency.ts';
import { htmlReply, ignoreBodies, page } from './page.ts';
import type { Scope } from './scope.ts';

const COOKIE = 'sojourn_oauth';
const PROBLEM_SECONDS = 60;
/** Even escaped, this many fit in a cookie. */
const MOST_PROBLEM_CHARACTERS = 300;

const callbackQuery = z.object({ state: z.string().max(2000).default(''), code: z.string().max(4000).optional() });

const connectReply = z.object({
  url: z.string().nullable().describe('Where to send the browser, for OAuth. It comes back to `/destinations`.'),
  destination: destinationSchema,
});

function cookieLimits({ config }: Platform, seconds: number): string {
  return `Path=/; Max-Age=${seconds}; SameSite=Lax${config.publicUrl.startsWith('https:') ? '; Secure' : ''}`;
}

/** Ends at the dashboard, with `connected=ID` or `problem=WORDS`. */
async function finish(platform: Platform, query: z.infer<typeof callbackQuery>, reply: FastifyReply): Promise<never> {
  const outcome = new URLSearchParams();
  try {
    const state = openLink(platform, 'oauth', query.state);
    if (!query.code) throw new InputError('Access was not granted.');
    await finishOAuth(platform, state, query.code);
    outcome.set('connected', state.destinationId);
  } catch (error) {
    if (!(error instanceof InputError || error instanceof SendFailure)) throw error;
    outcome.set('problem', error.message);
    // The dashboard shows only this copy of the words, which a link cannot forge.
    const cookie = new URLSearchParams({ sojourn_problem: error.message.slice(0, MOST_PROBLEM_CHARACTERS) });
    reply.header('set-cookie', `${cookie}; ${cookieLimits(platform, PROBLEM_SECONDS)}`);
  }
  return reply.redirect(`${platform.config.publicUrl}/destinations?${outcome}`, 303) as never;
}

function flowOf(platform: Platform, state: string): { userId: string; flowId: string } | undefined {
  try {
    return openLink(platform, 'oauth', state);
  } catch {
    return undefined;
  }
}

export function connectRoutes({ prefix, params, configs, ownerOf }: Scope): Routes {
  const config = { access: configs.manage.access };
  return (api, platform) => {
    const { store } = platform;
    ignoreBodies(api);

    api.post(`${prefix}/destinations/:id/connect`, {
      config,
      schema: {
        summary: 'Connect or reconnect a destination',
        description: 'Starts OAuth, sends the confirmation mail again, or resumes a destination that was refused.',
        params: params.extend({ id }),
        response: { 200: connectReply },
      },
      async handler(request, reply) {
        const owner = await ownerOf(store, request);
        const flow = await orFailedDependency(connectDestination(platform, owner, request.params.id));
        if (flow) {
          const limits = cookieLimits(platform, OAUTH_FLOW_MS / SECOND);
          reply.header('set-cookie', `${COOKIE}=${flow.flowId}; HttpOnly; ${limits}`);
        }
        const destination = await requireDestination(store, owner.id, request.params.id);
        return { url: flow?.url ?? null, destination: await destinationJson(platform, owner, destination) };
      },
    });
  };
}

export const oauthRoutes: Routes = (api, platform) => {
  const { store } = platform;
  ignoreBodies(api);

  const callback = {
    config: { access: 'anyone' as const },
    schema: { summary: 'Where OAuth comes back to', querystring: callbackQuery, response: htmlReply },
  };

  // Someone could start a flow and get another person to agree to it, so a browser that did not start it is asked.
  api.get('/oauth/callback', callback, async ({ query, headers }, reply) => {
    const flow = flowOf(platform, query.state);
    const isSameBrowser = headers.cookie?.split(/; */).includes(`${COOKIE}=${flow?.flowId}`);
    const user = flow && query.code && !isSameBrowser && (await getAccount(store, flow.userId));
    if (!user) return finish(platform, query, reply);
    return page(reply, `Let the Sojourn account of ${user.email} post for you? Go on only if it is yours.`, 'Connect');
  });

  api.post('/oauth/callback', callback, ({ query }, reply) => finish(platform, query, reply));
};
