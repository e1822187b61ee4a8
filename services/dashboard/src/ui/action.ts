import { hashKey, type MutateOptions, type QueryKey, type UseMutationResult, useMutation } from '@tanstack/react-query';
import { useCallback, useRef } from 'react';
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

/** A quick action ends between the two taps of a double tap. The second would repeat it, or press what took its place. */
function ignoreRestOfDoubleTap(click: MouseEvent): void {
  if (click.detail > 1) {
    click.preventDefault();
    click.stopPropagation();
  } else removeEventListener('click', ignoreRestOfDoubleTap, true);
}

/**
 * A change made through the API. Give it to a `Form` or a `DialogForm`, which show its progress and errors. Asking
 * for it again with the same input while it runs does not run it twice.
 */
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
  const start = mutation.mutateAsync;
  // `isPending` changes only with the next render, which a second submit can come before.
  const running = useRef<{ key: string; result: Promise<Result> }>(undefined);
  const mutateAsync = useCallback(
    (input?: Input, options?: MutateOptions<Result, Error, Input>) => {
      addEventListener('click', ignoreRestOfDoubleTap, true);
      const key = hashKey([input]);
      if (running.current?.key === key) return running.current.result;
      const result: Promise<Result> = start(input as Input, options).finally(() => {
        if (running.current?.result === result) running.current = undefined;
      });
      running.current = { key, result };
      return result;
    },
    [start],
  );
  // The failure is shown through `error` or `onError`.
  const mutate = useCallback(
    (...call: Parameters<typeof mutateAsync>) => void mutateAsync(...call).catch(() => {}),
    [mutateAsync],
  );
  return { ...mutation, mutate, mutateAsync, field: (name) => ({ name, error: fieldError(mutation.error, name) }) };
}
