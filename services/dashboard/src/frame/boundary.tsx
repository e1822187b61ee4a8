import { Component, type ReactNode, Suspense } from 'react';
import { ErrorState, Loading } from '../ui/states.tsx';

/** Stands in for a page while its script loads, and if it fails, as it does when an upgrade has replaced the script. */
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
