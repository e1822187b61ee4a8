import type { Platform } from '@sojourn/platform';
import { type FastifyInstance, fastify } from 'fastify';
import { serializerCompiler } from 'fastify-type-provider-zod';
import { serveDashboard } from './dashboard.ts';
import { describeRoutes } from './description/routes.ts';
import { requireMembership } from './groups/access.ts';
import type { Routes } from './http/api.ts';
import { requireSignIn } from './http/authenticate.ts';
import { BODY_BYTES, parseBoundedJson, validatorCompiler } from './http/bodies.ts';
import { answerErrors } from './http/errors.ts';
import { limitBodyMemory, queueCostlyRequests, serializeListsInSlices } from './http/fairness.ts';
import { trustedProxies } from './http/proxies.ts';
import { setSecurityHeaders } from './http/security-headers.ts';
import { ROUTES } from './routes.ts';

/** A route answers with the first status that its schema lists, so a handler returns only the body. For 204, nothing. */
function setDeclaredStatus(api: FastifyInstance): void {
  api.addHook('preHandler', async (request, reply) => {
    const [status] = Object.keys(request.routeOptions.schema?.response ?? {});
    if (status) reply.code(Number(status));
  });
}

/** Each group of routes has a scope of its own, so that its hooks and body parsers touch no other. */
async function addRoutes(api: FastifyInstance, platform: Platform, tag: string, routes: Routes): Promise<void> {
  await api.register(async (scope) => {
    scope.addHook('onRoute', (route) => {
      route.schema = { tags: [tag], ...route.schema };
    });
    routes(scope.withTypeProvider(), platform);
  });
}

export async function buildApp(platform: Platform): Promise<FastifyInstance> {
  // Sealed tokens travel in paths, and are longer than the router's default allows.
  const routerOptions = { maxParamLength: 2000 };
  const app = fastify({ bodyLimit: BODY_BYTES, routerOptions, trustProxy: trustedProxies(platform.config.env) });
  app.setValidatorCompiler(validatorCompiler);
  app.setSerializerCompiler(serializerCompiler);
  parseBoundedJson(app);
  answerErrors(app, platform.log);
  await setSecurityHeaders(app, platform.config);
  await describeRoutes(app, platform.config);
  await serveDashboard(app);
  await app.register(
    async (api) => {
      requireSignIn(api, platform);
      requireMembership(api, platform);
      limitBodyMemory(api);
      queueCostlyRequests(api);
      serializeListsInSlices(api);
      setDeclaredStatus(api);
      for (const [tag, groups] of Object.entries(ROUTES)) {
        for (const routes of groups) await addRoutes(api, platform, tag, routes);
      }
    },
    { prefix: '/api/v1' },
  );
  await app.ready();
  return app;
}
