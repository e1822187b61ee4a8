import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Stoppable } from '@sojourn/runtime/repeat';

export const SERVICE_NAMES = ['collector', 'processor', 'injector', 'maintenance', 'api'] as const;
export type ServiceName = (typeof SERVICE_NAMES)[number];

/** The others answer only probes. */
export const WEB_SERVICES: ServiceName[] = ['collector', 'api'];

/** What each service's `start(platform)` gives. The services of one process share its port. */
export interface Service extends Stoppable {
  /** Answers the request and returns true, or returns false to pass it to the next service. */
  handle?(request: IncomingMessage, response: ServerResponse): boolean;
  /** For a service on a thread of its own, whose metrics the process's registry lacks. */
  readMetrics?(): Promise<object[]>;
}
