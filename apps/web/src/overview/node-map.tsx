import { memo, type ReactNode } from 'react';
import type { NodeUsage } from '../api/types';
import { jobAddress, nodeAddress } from '../navigation/addresses';
import { Link, NodeLink } from '../navigation/links';
import { copiesOn, Fullness } from '../nodes/fullness';
import { standingOf } from '../nodes/usage';
import { Badge, toneOf } from '../widgets/badge';
import { percentOf } from '../widgets/bars';
import { byName, counted, number } from '../widgets/format';

/** More nodes than this are drawn as small tiles. */
const MAX_CARDS = 24;
const MAX_TILES = 2000;
const MAX_CHIPS = 8;

function NodeCard({ node }: { node: NodeUsage }): ReactNode {
  const standing = standingOf(node);
  const jobs = node.Jobs.toSorted((a, b) => byName(a.JobID, b.JobID));
  return (
    <li className={`node ${toneOf(standing)}`} data-row>
      <header>
        <NodeLink id={node.ID} name={node.Name} />
        <Badge>{standing}</Badge>
      </header>
      <Fullness nodes={[node]} of="CPU" />
      <Fullness nodes={[node]} of="MemoryMB" />
      <div className="chips">
        {jobs.slice(0, MAX_CHIPS).map((job) => (
          <Link key={jobAddress(job)} to={jobAddress(job)} title={`${job.Namespace} / ${job.JobID}`}>
            <span className="clipped">{job.JobID}</span>
            {job.Count > 1 && <span className="muted">×{job.Count}</span>}
          </Link>
        ))}
        {jobs.length > MAX_CHIPS && <Link to={nodeAddress(node.ID)}>{jobs.length - MAX_CHIPS} more</Link>}
        {jobs.length === 0 && <span className="muted">No allocations</span>}
      </div>
    </li>
  );
}

/** A node that has not changed keeps its object from one answer to the next, and so is not drawn again. */
const NodeTile = memo(function NodeTile({ node }: { node: NodeUsage }): ReactNode {
  const { Allocated, Capacity } = node;
  const [cpu, memory] = [percentOf(Allocated.CPU, Capacity.CPU), percentOf(Allocated.MemoryMB, Capacity.MemoryMB)];
  const standing = standingOf(node);
  const label = `${node.Name}: ${standing}, CPU ${cpu}%, memory ${memory}%, ${counted(copiesOn(node), 'allocation')}`;
  return (
    <Link
      to={nodeAddress(node.ID)}
      className={standing === 'ready' ? '' : toneOf(standing)}
      title={label}
      aria-label={label}
      tabIndex={-1}
    >
      <span style={{ height: `${Math.min(Math.max(cpu, memory), 100)}%` }} />
    </Link>
  );
});

export function NodeMap({ nodes }: { nodes: readonly NodeUsage[] }): ReactNode {
  if (nodes.length <= MAX_CARDS) {
    return (
      <ul className="nodes">
        {nodes.map((node) => (
          <NodeCard key={node.ID} node={node} />
        ))}
      </ul>
    );
  }
  return (
    <>
      <div className="tiles">
        {nodes.slice(0, MAX_TILES).map((node) => (
          <NodeTile key={node.ID} node={node} />
        ))}
      </div>
      <footer className="more">
        {nodes.length > MAX_TILES && `The first ${number(MAX_TILES)}. `}
        Each tile is a node, filled by its CPU or memory, whichever is fuller. Filter to {MAX_CARDS} or fewer to see
        their jobs.
      </footer>
    </>
  );
}
