import { useQuery } from '@tanstack/react-query';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import { usePathname } from 'wouter/use-browser-location';
import { useLiveUpdates } from '../api/events';
import { openSession, SessionContext } from '../api/session';
import { Loaded } from '../widgets/loaded';
import { CrashGuard } from './crash-guard';
import { Routes } from './routes';
import { SearchDialog } from './search';
import { ShortcutsDialog, useShortcuts, type Overlay } from './shortcuts';
import { Sidebar } from './sidebar';
import { SignInPage } from './sign-in';
import { Trouble } from './trouble';

const RECONNECT_MS = 3000;

export function Shell(): ReactNode {
  const session = useQuery({
    queryKey: ['session'],
    queryFn: ({ signal }) => openSession({ signal }),
    refetchInterval: ({ state }) => state.status === 'error' && RECONNECT_MS,
  });
  const liveness = useLiveUpdates(session.data);
  const [overlay, setOverlay] = useState<Overlay | null>(null);
  const close = (): void => setOverlay(null);
  useShortcuts(setOverlay);

  const pathname = usePathname();
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    scrollTo(0, 0);
    // The link that had the focus has usually gone with its page.
    if (document.activeElement === document.body) main.current?.focus({ preventScroll: true });
  }, [pathname]);

  return (
    <SessionContext value={session.data}>
      <button className="skip" onClick={() => main.current?.focus()}>
        Skip to the content
      </button>
      <Sidebar liveness={liveness} open={setOverlay} />
      <main ref={main} tabIndex={-1}>
        {session.data && <Trouble liveness={liveness} />}
        <CrashGuard key={pathname}>
          <Loaded from={session}>{(opened) => (opened ? <Routes /> : <SignInPage />)}</Loaded>
        </CrashGuard>
      </main>
      {overlay === 'search' && <SearchDialog onClose={close} />}
      {overlay === 'shortcuts' && <ShortcutsDialog onClose={close} />}
    </SessionContext>
  );
}
