import type { IconName } from '../widgets/icon';

export interface Section {
  readonly name: string;
  readonly address: string;
  readonly icon: IconName;
  /** Follows `g`. */
  readonly key: string;
}

export const SECTIONS: readonly Section[] = [
  { name: 'Overview', address: '/ui', icon: 'overview', key: 'o' },
  { name: 'Jobs', address: '/ui/jobs', icon: 'jobs', key: 'j' },
  { name: 'Allocations', address: '/ui/allocations', icon: 'allocations', key: 'a' },
  { name: 'Deployments', address: '/ui/deployments', icon: 'deployments', key: 'p' },
  { name: 'Variables', address: '/ui/variables', icon: 'variables', key: 'v' },
  { name: 'Nodes', address: '/ui/clients', icon: 'nodes', key: 'n' },
  { name: 'Drains', address: '/ui/drains', icon: 'drains', key: 'd' },
  { name: 'Fleet', address: '/ui/fleet', icon: 'fleet', key: 'f' },
  { name: 'Regions', address: '/ui/regions', icon: 'regions', key: 'r' },
];

const ALSO_WITHIN: Readonly<Record<string, string>> = {
  evaluations: 'jobs',
  servers: 'regions',
  pools: '',
  topology: '',
};

export function sectionOf(pathname: string): Section | undefined {
  const first = pathname.split('/')[2] ?? '';
  const wanted = Object.hasOwn(ALSO_WITHIN, first) ? ALSO_WITHIN[first] : first;
  return SECTIONS.find(({ address }) => (address.split('/')[2] ?? '') === wanted);
}
