import { sharedKey } from '../region/model.js';
import type { Evolvers } from '../state/evolve.js';
import { indexesAt } from '../state/stamps.js';
import type { NamespaceEvent } from './model.js';

export const namespaceEvolvers: Evolvers<NamespaceEvent> = {
  NamespaceApplied({ namespaces, tombstones }, { type: _, ...settings }, at): void {
    namespaces.put({ ...settings, ...indexesAt(at, namespaces.get(settings.name)) });
    tombstones.remove(sharedKey({ kind: 'namespace', name: settings.name }));
  },
  NamespaceDeleted({ namespaces, tombstones }, { name }, at): void {
    namespaces.remove(name);
    tombstones.put({ kind: 'namespace', name, index: at.index });
  },
};
