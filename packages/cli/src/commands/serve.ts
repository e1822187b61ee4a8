import { SERVICE_NAMES, type ServiceName } from '@sojourn/domain/service';
import { Argument, Command } from 'commander';

export const command = new Command('serve')
  .description('run every service in one process, or only those named')
  .addArgument(new Argument('[services...]').choices(SERVICE_NAMES))
  .action(async (named: ServiceName[]) => {
    const { serve } = await import('../serve/serve.ts');
    await serve(SERVICE_NAMES.filter((name) => named.length === 0 || named.includes(name)));
  });
