import { SERVICE_NAMES, type ServiceName } from '@sojourn/platform';
import { Argument } from 'commander';

export function servicesArgument(): Argument {
  return new Argument('[services...]').choices(SERVICE_NAMES);
}

/** All of them where none is named. The API comes last, since it answers every request that reaches it. */
export function chosenServices(named: ServiceName[]): ServiceName[] {
  return SERVICE_NAMES.filter((name) => named.length === 0 || named.includes(name));
}
