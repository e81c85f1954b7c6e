import { useState, type ReactNode } from 'react';
import { usePathname } from 'wouter/use-browser-location';
import type { Liveness } from '../api/events';
import { hasAcls, useSession } from '../api/session';
import { useToken } from '../api/token';
import { Link } from '../navigation/links';
import { RegionPicker } from '../regions/region-picker';
import type { Tone } from '../widgets/badge';
import { Icon } from '../widgets/icon';
import { sectionOf, SECTIONS } from './sections';
import type { Overlay } from './shortcuts';
import { storedTheme, switchTheme } from './theme';

const LIVENESS: Readonly<Record<Liveness, readonly [string, Tone]>> = {
  connecting: ['Connecting', 'idle'],
  live: ['Live', 'good'],
  reconnecting: ['Offline', 'warn'],
  polling: ['Polling', 'idle'],
};

export function Sidebar({ liveness, open }: { liveness: Liveness; open: (overlay: Overlay) => void }): ReactNode {
  const current = sectionOf(usePathname());
  const [session, secret] = [useSession(), useToken()];
  const [theme, setTheme] = useState(storedTheme);
  const [word, tone] = LIVENESS[liveness];
  return (
    <aside className="sidebar">
      <div className="brand">
        <Link to="/ui">
          <span className="logo" /> Drover
        </Link>
        {session && (
          <span className={`key ${tone}`} role="status">
            {word}
          </span>
        )}
      </div>
      <RegionPicker />
      <button className="search" onClick={() => open('search')}>
        <Icon name="search" /> Search <kbd>/</kbd>
      </button>
      <nav aria-label="Sections">
        {SECTIONS.map((section) => (
          <Link key={section.key} to={section.address} aria-current={section === current ? 'page' : undefined}>
            <Icon name={section.icon} /> {section.name}
          </Link>
        ))}
      </nav>
      <footer>
        <button onClick={() => open('shortcuts')}>
          <Icon name="keys" /> Shortcuts <kbd>?</kbd>
        </button>
        <button onClick={() => setTheme(switchTheme(theme))}>
          <Icon name="theme" /> Theme: {theme}
        </button>
        {session !== undefined && hasAcls(session) && (
          <Link to="/ui/settings/tokens">
            <Icon name="person" />
            <span className="clipped">{session && secret ? session.token.Name || 'Your token' : 'Sign in'}</span>
          </Link>
        )}
      </footer>
    </aside>
  );
}
