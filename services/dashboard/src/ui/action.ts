import { type QueryKey, type UseMutationResult, useMutation } from '@tanstack/react-query';
import { ApiError } from '../api/client.ts';
import { queryClient } from '../api/query-client.ts';
import { notify } from './notify.ts';

export type Action<Input, Result> = UseMutationResult<Result, Error, Input> & {
  /** Spread on an input, which then shows what the API says against that field. */
  field(name: string): { name: string; error: string | undefined };
};

interface ActionOptions<Result> {
  /** The queries that it makes stale. It is busy until they have been read again. */
  refreshes?: QueryKey[];
  /** Shown for a moment afterwards. */
  says?: string;
  onDone?: (result: Result) => unknown;
}

/** The API starts its words with the field's name, which the input's label makes needless. */
function atField(error: Error | null, name: string): string | undefined {
  if (!(error instanceof ApiError) || error.field !== name) return undefined;
  const words = error.message.startsWith(`${name}: `) ? error.message.slice(name.length + 2) : error.message;
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** A change made through the API. Give it to a `Form` or a `DialogForm`, which show its progress and errors. */
export function useAction<Input = void, Result = unknown>(
  run: (input: Input) => Promise<Result>,
  { refreshes = [], says, onDone }: ActionOptions<Result> = {},
): Action<Input, Result> {
  const mutation = useMutation({
    mutationFn: run,
    async onSuccess(result) {
      await Promise.all(refreshes.map((queryKey) => queryClient.invalidateQueries({ queryKey })));
      if (says) notify(says);
      await onDone?.(result);
    },
  });
  return { ...mutation, field: (name) => ({ name, error: atField(mutation.error, name) }) };
}
