import { useSearchParams } from 'wouter';
import type { Range } from './range.ts';

type Parameters = Record<string, string | undefined>;

export function addressOf(path: string, parameters: Parameters): string {
  const given = Object.entries(parameters).filter((entry): entry is [string, string] => entry[1] !== undefined);
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

/** The visits behind a figure, in Timeline. */
export function visitsLink(range: Range, filter: Parameters = {}): string {
  const parameters = { ...filter, ...range };
  // An empty search lists them all.
  return addressOf('/timeline', Object.values(parameters).some(Boolean) ? parameters : { search: '' });
}

export interface Choices {
  params: URLSearchParams;
  /** Undefined takes a parameter away. */
  change(changes: Parameters): void;
  /** The parameter's value if it is one of these, and otherwise the first. */
  oneOf<Value extends string>(name: string, options: readonly [{ value: Value }, ...{ value: Value }[]]): Value;
}

/** A page's choices live in its address, so that a reload, a bookmark or the Back button keeps them. */
export function useChoices(): Choices {
  const [params, setParams] = useSearchParams();
  return {
    params,
    change: (changes) => setParams(addressOf('', { ...Object.fromEntries(params), ...changes }), { replace: true }),
    oneOf: (name, options) => (options.find(({ value }) => value === params.get(name)) ?? options[0]).value,
  };
}
