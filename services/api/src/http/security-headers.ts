import helmet from '@fastify/helmet';
import type { Config } from '@sojourn/runtime/config';
import type { FastifyInstance } from 'fastify';
import { readMapSettings } from './map-settings.ts';

export async function setSecurityHeaders(app: FastifyInstance, { env, publicUrl }: Config): Promise<void> {
  const { origins } = readMapSettings(env);
  const isSecure = publicUrl.startsWith('https:');
  await app.register(helmet, {
    contentSecurityPolicy: {
      useDefaults: false,
      directives: {
        defaultSrc: ["'self'"],
        // The component library writes its theme into style elements.
        styleSrc: ["'self'", "'unsafe-inline'"],
        imgSrc: ["'self'", 'data:', 'blob:', ...origins],
        connectSrc: ["'self'", ...origins],
        objectSrc: ["'none'"],
        baseUri: ["'none'"],
        formAction: ["'self'"],
        frameAncestors: ["'none'"],
      },
    },
    // Map providers ask to know which site is calling, and learn no more than that.
    referrerPolicy: { policy: 'strict-origin' },
    xFrameOptions: { action: 'deny' },
    strictTransportSecurity: isSecure && { includeSubDomains: false },
    // Browsers complain of these two over plain HTTP.
    crossOriginOpenerPolicy: isSecure,
    originAgentCluster: isSecure,
  });
}
