import type { ServiceName } from '@sojourn/platform';
import { Command } from 'commander';
import { chosenServices, servicesArgument } from '../serve/services-argument.ts';

export const command = new Command('supervise')
  .description('run each service in as many processes as its backlog needs')
  .addArgument(servicesArgument())
  .action(async (named: ServiceName[]) => {
    const { supervise } = await import('../supervise/supervise.ts');
    await supervise(chosenServices(named));
  });
