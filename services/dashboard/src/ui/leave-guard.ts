import { useLayoutEffect, useState } from 'react';
import type { AroundNavHandler } from 'wouter';

interface Guard {
  path: string;
  state: unknown;
  ask(leave: () => void): void;
}

let guard: Guard | undefined;

/** For when the work has been saved, or given up on purpose. */
export function dropGuard(): void {
  guard = undefined;
}

export const guardedNavigation: AroundNavHandler = (navigate, to, options) => {
  if (guard && to !== guard.path) guard.ask(() => navigate(to, options));
  else navigate(to, options);
};

/** Call it before the router listens, so that a step back is undone before the page would be taken down. */
export function guardBrowserNavigation(): void {
  addEventListener('popstate', () => {
    if (!guard || location.pathname === guard.path) return;
    history.pushState(guard.state, '', guard.path);
    guard.ask(() => history.back());
  });
}

interface Leaving {
  isAsking: boolean;
  stay(): void;
  leave(): void;
}

/** Holds up every way of leaving the page while it has unsaved work. Closing the tab gets the browser's own question. */
export function useLeaveGuard(hasWork: boolean): Leaving {
  const [held, setHeld] = useState<() => void>();
  useLayoutEffect(() => {
    if (!hasWork) return;
    guard = { path: location.pathname, state: history.state, ask: (leave) => setHeld(() => leave) };
    const warn = (event: Event): void => event.preventDefault();
    addEventListener('beforeunload', warn);
    return () => {
      dropGuard();
      removeEventListener('beforeunload', warn);
    };
  }, [hasWork]);
  return {
    isAsking: held !== undefined,
    stay: () => setHeld(undefined),
    leave() {
      dropGuard();
      setHeld(undefined);
      held?.();
    },
  };
}
