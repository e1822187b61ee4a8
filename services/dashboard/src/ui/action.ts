import { type QueryKey, type UseMutationResult, useMutation } from '@tanstack/react-query';
import { ApiError } from '../api/client.ts';
import { queryClient } from '../api/query-client.ts';
import { notify } from './notify.ts';

export type Action<Input, Result> = UseMutationResult<Result, Error, Input> & {
  /** Props to spread on an input, so that it shows the API's error for that field. */
  field(name: string): { name: string; error: string | undefined };
};

interface ActionOptions<Result> {
  /** The queries to invalidate. The action stays pending until they have been refetched. */
  refreshes?: QueryKey[];
  /** A toast to show on success. */
  says?: string;
  onDone?: (result: Result) => unknown;
}

/** The error for one field, without the field's name at its start, since the input's label already gives that. */
function fieldError(error: Error | null, name: string): string | undefined {
  if (!(error instanceof ApiError) || error.field !== name) return undefined;
  const message = error.message.startsWith(`${name}: `) ? error.message.slice(name.length + 2) : error.message;
  return message.charAt(0).toUpperCase() + message.slice(1);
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
  return { ...mutation, field: (name) => ({ name, error: fieldError(mutation.error, name) }) };
}
