import type { Change, Finding, Registration, ServiceCopy, State } from '#libs/domain';
import { registrationChanges } from '#libs/projections';

type AllocationChange = Pick<Change<'allocations'>, 'before' | 'after'>;

/** The replica's services by namespace and name, for agents, who are served without the database. */
export class ServiceDirectory {
  private readonly namespaces = new Map<string, Map<string, Map<string, Registration>>>();

  constructor(private readonly state: State) {
    for (const alloc of state.allocations.all()) this.apply({ before: undefined, after: alloc });
  }

  /** Returns the registrations that changed, which for most changes is none. */
  apply(change: AllocationChange): Registration[] {
    if (!change.before?.services.length && !change.after?.services.length) return [];
    return registrationChanges(change).flatMap(({ key, before, after }) => {
      const changed = after ?? before;
      if (!changed) return [];
      const services = this.namespaces.get(changed.namespace) ?? new Map<string, Map<string, Registration>>();
      const copies = services.get(changed.name) ?? new Map<string, Registration>();
      this.namespaces.set(changed.namespace, services.set(changed.name, copies));
      if (after) copies.set(key, after);
      else if (copies.delete(key) && copies.size === 0) services.delete(changed.name);
      return [changed];
    });
  }

  /** Every copy, in an order that all replicas share. */
  service(namespace: string, name: string): Finding {
    const copies = [...(this.namespaces.get(namespace)?.get(name)?.values() ?? [])];
    return { kind: 'service', copies: copies.sort((a, b) => (a.id < b.id ? -1 : 1)).map((each) => this.copyOf(each)) };
  }

  services(namespace: string): Finding {
    const services = [...(this.namespaces.get(namespace) ?? [])].map(([name, copies]) => ({
      name,
      tags: [...new Set([...copies.values()].flatMap(({ tags }) => tags))].sort(),
    }));
    return { kind: 'services', services: services.sort((a, b) => (a.name < b.name ? -1 : 1)) };
  }

  private copyOf({ id, name, jobId, allocId, nodeId, address, port, tags, passing }: Registration): ServiceCopy {
    const { name: nodeName = '', address: nodeAddress = '', datacenter = '' } = this.state.nodes.get(nodeId) ?? {};
    return { id, name, jobId, allocId, nodeId, nodeName, nodeAddress, datacenter, address, port, tags, passing };
  }
}
