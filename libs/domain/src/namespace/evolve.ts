import type { Evolvers } from '../state/evolve.js';
import { indexesAt } from '../state/stamps.js';
import type { NamespaceEvent } from './model.js';

export const namespaceEvolvers: Evolvers<NamespaceEvent> = {
  NamespaceApplied({ namespaces }, { name, description, meta }, at): void {
    namespaces.put({ name, description, meta, ...indexesAt(at, namespaces.get(name)) });
  },
  NamespaceDeleted({ namespaces }, { name }): void {
    namespaces.remove(name);
  },
};
