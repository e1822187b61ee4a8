import { webhook } from './kinds/webhook.ts';
import type { Kind, KindName } from './port.ts';

export const KINDS = { webhook } as unknown as Record<KindName, Kind>;
