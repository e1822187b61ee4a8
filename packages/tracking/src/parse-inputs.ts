import type { QueuedInput } from './inputs.ts';

function isInput(item: unknown): boolean {
  return Array.isArray(item) && typeof item[0] === 'string' && typeof item[1] === 'object' && item[1] !== null;
}

/** Undefined where the message is not a list of inputs. */
export function parseInputs(body: string): QueuedInput[] | undefined {
  try {
    const items = JSON.parse(body);
    return Array.isArray(items) && items.every(isInput) ? items : undefined;
  } catch {
    return undefined;
  }
}
