import { useState, type KeyboardEvent, type ReactNode } from 'react';
import { useRead } from '../api/reads';
import type { AllocationStub, Deployment, Pool } from '../api/types';
import { nameOf, useJobs } from '../jobs/job-facts';
import { allocationAddress, deploymentAddress, jobAddress, nodeAddress, poolAddress } from '../navigation/addresses';
import { goTo } from '../navigation/location';
import { useNodes } from '../nodes/usage';
import { Dialog } from '../widgets/dialog';
import { matches, shortId } from '../widgets/format';
import { Empty } from '../widgets/layout';
import { SECTIONS } from './sections';

const MAX_HITS = 10;
const ID_PREFIX = /^[0-9a-f][0-9a-f-]{3,35}$/;

interface Hit {
  readonly kind: string;
  readonly name: string;
  readonly address: string;
  /** What else finds it. */
  readonly id?: string;
}

/** What the token may not list is simply not found. */
function useHits(text: string): Hit[] {
  const byId = { params: { namespace: '*', prefix: text, per_page: MAX_HITS }, enabled: ID_PREFIX.test(text) };
  const [jobs, nodes, pools] = [useJobs().data, useNodes().data, useRead<Pool[]>('node/pools').data];
  const allocations = useRead<AllocationStub[]>('allocations', byId).data ?? [];
  const deployments = useRead<Deployment[]>('deployments', byId).data ?? [];
  const hits: Hit[] = [
    ...SECTIONS.map(({ name, address }) => ({ kind: 'Page', name, address })),
    ...(jobs ?? []).map((job) => ({
      kind: job.Namespace === 'default' ? 'Job' : `Job in ${job.Namespace}`,
      name: job.ID,
      address: jobAddress(nameOf(job)),
    })),
    ...(pools ?? []).map(({ Name }) => ({ kind: 'Pool', name: Name, address: poolAddress(Name) })),
    ...(nodes ?? []).map(({ ID, Name }) => ({ kind: 'Node', name: Name, id: ID, address: nodeAddress(ID) })),
    ...allocations.map(({ ID, Name }) => ({ kind: 'Allocation', name: Name, id: ID, address: allocationAddress(ID) })),
    ...deployments.map(({ ID, JobID }) => ({
      kind: 'Deployment',
      name: JobID,
      id: ID,
      address: deploymentAddress(ID),
    })),
  ];
  const found = hits.filter(({ name, id }) => matches(text, [name]) || (byId.enabled && id?.startsWith(text)));
  const rank = ({ name }: Hit): number =>
    name === text ? 0 : name.toLowerCase().startsWith(text.toLowerCase()) ? 1 : 2;
  return found.sort((a, b) => rank(a) - rank(b)).slice(0, MAX_HITS);
}

export function SearchDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [text, setText] = useState('');
  const [wanted, setWanted] = useState(0);
  const hits = useHits(text.trim());
  const at = Math.min(wanted, hits.length - 1);
  const choose = (hit: Hit | undefined): void => {
    if (!hit) return;
    onClose();
    goTo(hit.address);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === 'Enter') choose(hits[at]);
    else if (event.key === 'ArrowDown') setWanted(at + 1);
    else if (event.key === 'ArrowUp') setWanted(Math.max(at - 1, 0));
    else return;
    event.preventDefault();
  };
  return (
    <Dialog label="Search" className="palette" onClose={onClose}>
      <input
        role="combobox"
        aria-label="Search"
        aria-expanded
        aria-controls="hits"
        aria-activedescendant={at < 0 ? undefined : `hit-${at}`}
        placeholder="A job, node or pool, or the start of an ID"
        value={text}
        onKeyDown={onKeyDown}
        onChange={({ target }) => {
          setText(target.value);
          setWanted(0);
        }}
      />
      <ul id="hits" role="listbox" aria-label="Results">
        {hits.map((hit, place) => (
          <li
            key={hit.address}
            id={`hit-${place}`}
            role="option"
            aria-selected={place === at}
            onClick={() => choose(hit)}
          >
            <span className="clipped">{hit.name}</span>
            <span className="muted">
              {hit.kind} {hit.id && <span className="id">{shortId(hit.id)}</span>}
            </span>
          </li>
        ))}
      </ul>
      {hits.length === 0 && <Empty title="Nothing matches">An ID needs its first four characters.</Empty>}
    </Dialog>
  );
}
