import type { ReactNode } from 'react';

const PATHS = {
  overview: 'M2 2h5v5H2zM9 2h5v5H9zM2 9h5v5H2zM9 9h5v5H9z',
  jobs: 'M8 1.5l6 3v7l-6 3-6-3v-7zM2 4.5l6 3 6-3M8 7.5v7',
  allocations: 'M8 2l6 3-6 3-6-3zM2 8l6 3 6-3M2 11l6 3 6-3',
  deployments: 'M8 11V2M4.5 5.5L8 2l3.5 3.5M2 10v4h12v-4',
  variables: 'M3 7h10v7H3zM5 7V5a3 3 0 016 0v2',
  nodes: 'M2 2.5h12v4.5H2zM2 9h12v4.5H2zM4.5 4.75h.01M4.5 11.25h.01',
  drains: 'M7 2H2v12h5M6 8h8M11 5l3 3-3 3',
  fleet: 'M6 1.5h4v4H6zM1.5 10.5h4v4h-4zM10.5 10.5h4v4h-4zM8 5.5V8M3.5 10.5V8h9v2.5',
  regions: 'M8 1.5a6.5 6.5 0 100 13 6.5 6.5 0 000-13zM1.5 8h13M8 1.5c-3.5 3.5-3.5 9.5 0 13 3.5-3.5 3.5-9.5 0-13',
  search: 'M7 2a5 5 0 100 10A5 5 0 007 2zM11 11l3 3',
  person: 'M8 2a3 3 0 100 6 3 3 0 000-6zM2.5 14c.5-5 10.5-5 11 0',
  theme: 'M8 2a6 6 0 100 12A6 6 0 008 2zM8 2v12M8 6l3-3M8 10l5-5M8 14l6-6',
  keys: 'M1.5 4h13v8h-13zM4.5 6.5h.01M8 6.5h.01M11.5 6.5h.01M5 9.5h6',
} as const;

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): ReactNode {
  return (
    <svg className="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
