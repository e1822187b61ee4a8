import type { Platform } from '@sojourn/platform';
import { type FastifyInstance, fastify } from 'fastify';
import { serializerCompiler } from 'fastify-type-provider-zod';
import { accountRoutes } from './accounts/routes.ts';
import { adminRoutes } from './admin/routes.ts';
import { serveDashboard } from './dashboard.ts';
import { deliveryRoutes } from './deliveries/routes.ts';
import { deviceRoutes } from './devices/routes.ts';
import { historyRoutes } from './history/routes.ts';
import type { Routes } from './http/api.ts';
import { requireSignIn } from './http/authenticate.ts';
import { BODY_BYTES, parseBoundedJson, validatorCompiler } from './http/bodies.ts';
import { answerErrors } from './http/errors.ts';
import { limitBodyMemory, queueCostlyRequests, serializeListsInSlices } from './http/fairness.ts';
import { describeRoutes } from './http/openapi.ts';
import { trustedProxies } from './http/proxies.ts';
import { setSecurityHeaders } from './http/security-headers.ts';
import { importRoutes } from './imports/routes.ts';
import { placeRoutes } from './places/routes.ts';
import { pollingRoutes } from './polling/routes.ts';
import { visitRoutes } from './visits/routes.ts';

const AREAS: Routes[] = [
  ...accountRoutes,
  ...placeRoutes,
  ...deviceRoutes,
  ...pollingRoutes,
  ...visitRoutes,
  ...historyRoutes,
  ...deliveryRoutes,
  ...importRoutes,
  ...adminRoutes,
];

export async function buildApp(platform: Platform): Promise<FastifyInstance> {
  // Sealed tokens travel in paths, and are longer than the router's default allows.
  const routerOptions = { maxParamLength: 2000 };
  const app = fastify({ bodyLimit: BODY_BYTES, routerOptions, trustProxy: trustedProxies(platform.config.env) });
  app.setValidatorCompiler(validatorCompiler);
  app.setSerializerCompiler(serializerCompiler);
  parseBoundedJson(app);
  answerErrors(app, platform.log);
  await setSecurityHeaders(app, platform.config);
  await describeRoutes(app);
  await serveDashboard(app);
  await app.register(
    async (api) => {
      requireSignIn(api, platform);
      limitBodyMemory(api);
      queueCostlyRequests(api);
      serializeListsInSlices(api);
      for (const routes of AREAS) await api.register(async (area) => routes(area.withTypeProvider(), platform));
    },
    { prefix: '/api/v1' },
  );
  await app.ready();
  return app;
}
