import { Component, type ReactNode } from 'react';
import { Notice } from '../widgets/layout';

/** A page that cannot be drawn says so, and leaves the way to the others open. */
export class CrashGuard extends Component<{ children: ReactNode }, { failure: string | null }> {
  override state = { failure: null };

  static getDerivedStateFromError(error: unknown): { failure: string } {
    return { failure: String(error) };
  }

  override render(): ReactNode {
    if (this.state.failure === null) return this.props.children;
    return (
      <Notice
        tone="bad"
        title="This page could not be drawn"
        action={<button onClick={() => location.reload()}>Reload</button>}
      >
        <p className="verbatim">{this.state.failure}</p>
      </Notice>
    );
  }
}
