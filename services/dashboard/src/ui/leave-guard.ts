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

/** Call this before the router listens, so that it can undo the Back button before the router unmounts the page. */
export function guardBrowserNavigation(): void {
  addEventListener('popstate', () => {
    if (!guard || location.pathname === guard.path) return;
    history.pushState(guard.state, '', guard.path);
    guard.ask(() => history.back());
  });
}

interface LeavePrompt {
  isAsking: boolean;
  stay(): void;
  leave(): void;
}

/**
 * Intercepts every way of leaving the page while it has unsaved work. Closing the tab gets the browser's own prompt.
 */
export function useLeaveGuard(hasWork: boolean): LeavePrompt {
  const [pendingLeave, setPendingLeave] = useState<() => void>();
  useLayoutEffect(() => {
    if (!hasWork) return;
    guard = { path: location.pathname, state: history.state, ask: (leave) => setPendingLeave(() => leave) };
    const warn = (event: Event): void => event.preventDefault();
    addEventListener('beforeunload', warn);
    return () => {
      dropGuard();
      removeEventListener('beforeunload', warn);
    };
  }, [hasWork]);
  return {
    isAsking: pendingLeave !== undefined,
    stay: () => setPendingLeave(undefined),
    leave() {
      dropGuard();
      setPendingLeave(undefined);
      pendingLeave?.();
    },
  };
}
