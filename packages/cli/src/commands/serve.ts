import type { ServiceName } from '@sojourn/platform';
import { Command } from 'commander';
import { chosenServices, servicesArgument } from '../serve/services-argument.ts';

export const command = new Command('serve')
  .description('run every service in one process, or only those named')
  .addArgument(servicesArgument())
  .action(async (named: ServiceName[]) => {
    const { serve } = await import('../serve/serve.ts');
    await serve(chosenServices(named));
  });
