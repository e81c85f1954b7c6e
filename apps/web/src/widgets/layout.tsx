import { useEffect, type ReactNode } from 'react';
import type { Labels } from '../api/types';
import { Link } from '../navigation/links';
import type { Tone } from './badge';
import { byName } from './format';

interface PageProps {
  title: string;
  /** The page above this one. */
  parent?: readonly [label: string, address: string];
  status?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, parent, status, actions, children }: PageProps): ReactNode {
  useEffect(() => {
    document.title = `${title} · Drover`;
  }, [title]);
  return (
    <>
      <header className="page-head">
        <div className="page-title">
          {parent && (
            <Link to={parent[1]} className="parent">
              {parent[0]}
            </Link>
          )}
          <h1>{title}</h1>
          {status}
        </div>
        <div className="actions">{actions}</div>
      </header>
      {children}
    </>
  );
}

/** The first is at `base` itself, and each other below it, under its name in lower case. */
export function Tabs({ base, names, current }: { base: string; names: readonly string[]; current: string }): ReactNode {
  const slugs = names.map((name, at) => (at === 0 ? '' : name.toLowerCase()));
  const shown = Math.max(slugs.indexOf(current), 0);
  return (
    <nav className="tabs" aria-label="Tabs">
      {slugs.map((slug, at) => (
        <Link key={slug} to={slug ? `${base}/${slug}` : base} aria-current={at === shown ? 'page' : undefined}>
          {names[at]}
        </Link>
      ))}
    </nav>
  );
}

export function Card({
  title,
  aside,
  children,
}: {
  title?: ReactNode;
  aside?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <section className="card">
      {(title ?? aside) && (
        <header>
          <h2>{title}</h2>
          <div className="actions">{aside}</div>
        </header>
      )}
      {children}
    </section>
  );
}

/** Those without a value are left out. */
export function Facts({ facts }: { facts: Readonly<Record<string, ReactNode>> }): ReactNode {
  const given = Object.entries(facts).filter(([, value]) => Boolean(value) || value === 0);
  return (
    <dl className="facts">
      {given.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Pairs({ pairs }: { pairs: Labels }): ReactNode {
  const sorted = Object.entries(pairs).sort(([a], [b]) => byName(a, b));
  return (
    <dl className="pairs">
      {sorted.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

interface NoticeProps {
  tone: Tone;
  title: ReactNode;
  action?: ReactNode;
  children?: ReactNode;
}

export function Notice({ tone, title, action, children }: NoticeProps): ReactNode {
  return (
    <div className={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      <div>
        <strong>{title}</strong>
        {children}
      </div>
      {action}
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}
