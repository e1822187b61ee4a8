import { z } from 'zod';
import type { QueuedInput } from './inputs.ts';

const inputsShape = z.array(z.tuple([z.string(), z.union([z.array(z.unknown()), z.looseObject({})])]));

/** Undefined where the message is not a list of inputs. */
export function parseInputs(body: string): QueuedInput[] | undefined {
  try {
    return inputsShape.parse(JSON.parse(body)) as QueuedInput[];
  } catch {
    return undefined;
  }
}
