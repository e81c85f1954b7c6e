import type { Evolvers } from '../state/evolve.js';
import { indexesAt } from '../state/stamps.js';
import { ONLY, type RegionEvent } from './model.js';

export const regionEvolvers: Evolvers<RegionEvent> = {
  AuthoritySet({ authority }, { region }, at): void {
    if (region === null) authority.remove(ONLY);
    else authority.put({ region, followed: null, ...indexesAt(at) });
  },
  FeedFollowed({ authority }, { position }, at): void {
    const before = authority.get(ONLY);
    if (before) authority.put({ ...before, followed: position, modifyIndex: at.index });
  },
  DeletionDeferred({ tombstones }, { kind, name }, at): void {
    tombstones.put({ kind, name, index: at.index });
  },
};
