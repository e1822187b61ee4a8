import { setUpLink } from '@sojourn/accounts';
import type { Platform, Service } from '@sojourn/platform';
import { buildApp } from './app.ts';

function welcome(link: string): string {
  return `
Sojourn has no administrator yet. Open this link to create one. It works once:

  ${link}

The dashboard then leads you to your first check-in.
To use only the API, "sojourn user add EMAIL" creates a user and prints a token.

`;
}

export async function start(platform: Platform): Promise<Service> {
  const [app, link] = await Promise.all([buildApp(platform), setUpLink(platform)]);
  if (link) process.stderr.write(welcome(link));
  return {
    handle(request, response) {
      // A 404 from here would make some phones drop their fix.
      if (request.url?.startsWith('/ingest/')) return false;
      app.routing(request, response);
      return true;
    },
    stop: () => app.close(),
  };
}
