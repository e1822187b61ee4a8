import { Component, type ReactNode, Suspense } from 'react';
import { ErrorState, Loading } from '../ui/states.tsx';

/** Shows a placeholder while a page's script loads, and an error if that fails, as when an upgrade has replaced it. */
export class Boundary extends Component<{ children: ReactNode }, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError(): { failed: boolean } {
    return { failed: true };
  }

  override render(): ReactNode {
    if (!this.state.failed) return <Suspense fallback={<Loading />}>{this.props.children}</Suspense>;
    return <ErrorState error={new Error('This page could not be shown.')} retry={() => location.reload()} />;
  }
}
