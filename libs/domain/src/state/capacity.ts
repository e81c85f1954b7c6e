import { matchesAny } from '../constraint/index.js';
import type { JobSpec } from '../jobspec/index.js';
import { takesWork, type Node } from '../node/model.js';
import { inPool } from '../pool/model.js';
import type { Resources } from '../resources/resources.js';
import { byId } from './order.js';
import { Shelves } from './shelves.js';
import type { Lookup } from './table.js';

/** A node and what is free on it now. It changes in place, so that a search reads no table and allocates nothing. */
export interface Capacity extends Resources {
  node: Node;
  totalCpuMhz: number;
  totalMemoryMiB: number;
}

type Reach = Pick<JobSpec, 'NodePool' | 'Datacenters'>;

/** Jobs name few combinations of pool and datacenters. Past this many, the lists are made afresh. */
const MAX_KEPT_LISTS = 64;

export function isOpenTo({ NodePool, Datacenters }: Reach, node: Node): boolean {
  return takesWork(node) && inPool(node, NodePool) && matchesAny(Datacenters, node.datacenter);
}

function standsAlike(a: Node, b: Node): boolean {
  return takesWork(a) === takesWork(b) && a.pool === b.pool && a.datacenter === b.datacenter;
}

/** Every node's free resources, and which nodes are open to which jobs. */
export class Capacities implements Lookup<Node> {
  private readonly byNode = new Map<string, Capacity>();
  private readonly lists = new Map<string, readonly Capacity[]>();
  private readonly shelves = new Map<readonly Capacity[], Shelves>();
  private sorted: Capacity[] | undefined;

  constructor(private readonly usedOn: (nodeId: string) => Resources) {}

  of(nodeId: string): Capacity | undefined {
    return this.byNode.get(nodeId);
  }

  /** The ready, eligible nodes in the job's pool and datacenters, by id. */
  openTo(job: Reach): readonly Capacity[] {
    const key = [job.NodePool, ...job.Datacenters].join('\0');
    const kept = this.lists.get(key);
    if (kept) return kept;
    this.sorted ??= [...this.byNode.values()].sort((a, b) => byId(a.node, b.node));
    const list = this.sorted.filter(({ node }) => isOpenTo(job, node));
    if (this.lists.size >= MAX_KEPT_LISTS) this.forgetLists();
    this.lists.set(key, list);
    return list;
  }

  /** The same nodes, by their room. */
  shelvesFor(job: Reach): Shelves {
    const list = this.openTo(job);
    let shelves = this.shelves.get(list);
    if (!shelves) this.shelves.set(list, (shelves = new Shelves(list)));
    return shelves;
  }

  update(nodeId: string, before: Node | undefined, node: Node | undefined): void {
    if (!before || !node) this.sorted = undefined;
    if (!before || !node || !standsAlike(before, node)) this.forgetLists();
    if (!node) return void this.byNode.delete(nodeId);
    const capacity = this.byNode.get(nodeId);
    if (capacity) capacity.node = node;
    else this.byNode.set(nodeId, { node, cpuMhz: 0, memoryMiB: 0, diskMiB: 0, totalCpuMhz: 0, totalMemoryMiB: 0 });
    this.recount(nodeId);
  }

  recount(nodeId: string): void {
    const capacity = this.byNode.get(nodeId);
    if (!capacity) return;
    const { resources, reserved } = capacity.node;
    const used = this.usedOn(nodeId);
    capacity.cpuMhz = resources.cpuMhz - reserved.cpuMhz - used.cpuMhz;
    capacity.memoryMiB = resources.memoryMiB - reserved.memoryMiB - used.memoryMiB;
    capacity.diskMiB = resources.diskMiB - reserved.diskMiB - used.diskMiB;
    capacity.totalCpuMhz = resources.cpuMhz;
    capacity.totalMemoryMiB = resources.memoryMiB;
    for (const shelves of this.shelves.values()) shelves.noteChange(capacity);
  }

  private forgetLists(): void {
    this.lists.clear();
    this.shelves.clear();
  }
}
