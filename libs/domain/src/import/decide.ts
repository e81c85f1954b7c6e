import { addVersion, keyOfSpec } from '../job/admit.js';
import { currentVersion } from '../job/lookup.js';
import { versionKey } from '../job/model.js';
import { sameJson, sameSpec } from '../jobspec/compare.js';
import { namespaceDeciders } from '../namespace/decide.js';
import { DEFAULT_NAMESPACE } from '../namespace/model.js';
import { poolDeciders } from '../pool/decide.js';
import { isBuiltInPool } from '../pool/model.js';
import { evaluate } from '../reconcile/job.js';
import type { CommandOf } from '../state/commands.js';
import type { Deciders } from '../state/decide.js';
import { rehearse, type Draft } from '../state/draft.js';
import type { Answer, Result } from '../state/result.js';
import { awaitsStart, importIndexOf, jobShownBy } from './lookup.js';
import { importKey, type ImportCommand } from './model.js';

export type Outcome = NonNullable<Answer['outcomes']>[number];
export type ItemOf<Type extends ImportCommand['type']> = CommandOf<Type>['items'][number];

const IMPORTED: Outcome = { status: 'imported', note: '' };
const UNCHANGED: Outcome = { status: 'unchanged', note: '' };

function refused(note: string): Outcome {
  return { status: 'refused', note };
}

function outcomeOf(result: Result): Outcome {
  return result.ok ? IMPORTED : refused(result.message);
}

function keep(existing: object, settings: object): Outcome {
  const same = Object.entries(settings).every(([field, value]) => sameJson(Reflect.get(existing, field), value));
  return same ? UNCHANGED : { status: 'unchanged', note: 'it exists here with other settings, which are kept' };
}

function importPool(draft: Draft, settings: ItemOf<'ImportPools'>): Outcome {
  if (isBuiltInPool(settings.name)) return UNCHANGED;
  const existing = draft.state.pools.get(settings.name);
  return existing
    ? keep(existing, settings)
    : outcomeOf(poolDeciders.ApplyPool(draft, { type: 'ApplyPool', ...settings }));
}

function importNamespace(draft: Draft, settings: ItemOf<'ImportNamespaces'>): Outcome {
  const existing = draft.state.namespaces.get(settings.name);
  if (!existing) return outcomeOf(namespaceDeciders.ApplyNamespace(draft, { type: 'ApplyNamespace', ...settings }));
  // Each product describes the built-in one in its own words.
  const { description: _, ...undescribed } = settings;
  return keep(existing, settings.name === DEFAULT_NAMESPACE ? undescribed : settings);
}

/** Only a job that an earlier import left stopped is ever changed. */
function importJob(draft: Draft, { job, start }: ItemOf<'ImportJobs'>): Outcome {
  const { state } = draft;
  const spec = { ...job.current.spec, Stop: !start };
  const key = keyOfSpec(spec);
  const existing = state.jobs.get(key);
  if (existing) {
    const stored = currentVersion(state, existing);
    const same = sameSpec({ ...stored.job.spec, Stop: spec.Stop }, spec);
    const replaceable = awaitsStart(state, existing);
    if (same && !(replaceable && start)) return UNCHANGED;
    if (!replaceable) {
      const changedHere = stored.createIndex > (importIndexOf(state, existing) ?? Infinity);
      return changedHere
        ? { status: 'unchanged', note: 'it was changed here after it was imported, and is kept as it is' }
        : refused('a different job of that name is here; register this one to replace it');
    }
  }
  const { nowMs, newId } = draft;
  const refusal = rehearse(state, { nowMs, newId }, (trial) => addVersion(trial, spec, null, 'register'));
  if (refusal) return refused(refusal.message);
  draft.emit({ type: 'JobImported', job, version: existing ? existing.version + 1 : 0, stopped: spec.Stop });
  // What does not fit in this commit is found by the writer's own passes.
  if (start && !draft.full) evaluate(draft, key, { trigger: 'job-register', requested: true });
  return IMPORTED;
}

function importNode(draft: Draft, { node }: ItemOf<'ImportNodes'>): Outcome {
  const { state } = draft;
  const { id, pool } = node.current;
  if (state.nodes.get(id)) {
    return state.imports.get(importKey('node', id)) ? UNCHANGED : refused('a node of this cluster has that ID');
  }
  // As when a node registers. Outside the authoritative region this makes no pool, and the node loads all the same.
  importPool(draft, { name: pool, description: '', meta: {} });
  draft.emit({ type: 'NodeImported', node });
  return IMPORTED;
}

function importAllocation(draft: Draft, item: ItemOf<'ImportAllocations'>): Outcome {
  const { state } = draft;
  const alloc = item.allocation.current;
  const existing = state.allocations.get(alloc.id);
  if (existing) return existing.imported ? UNCHANGED : refused('an allocation of this cluster has that ID');
  const { spec } = jobShownBy(state, item);
  // Nomad numbers a job's versions from 0 again after a purge, so one number may stand for several jobs.
  const isTaken = (version: number): boolean => {
    const kept = state.jobVersions.get(versionKey(alloc, version));
    return kept !== undefined && !sameSpec(kept.job.spec, spec);
  };
  let { jobVersion } = alloc;
  while (isTaken(jobVersion)) jobVersion += 1;
  draft.emit({ type: 'AllocationImported', ...item, jobVersion });
  return IMPORTED;
}

function eachWith<Item>(
  decideOne: (draft: Draft, item: Item) => Outcome,
): (draft: Draft, command: { items: Item[] }) => Answer {
  return (draft, { items }) => ({ ok: true, outcomes: items.map((item) => decideOne(draft, item)) });
}

export const importDeciders: Deciders<ImportCommand> = {
  ImportPools: eachWith(importPool),
  ImportNamespaces: eachWith(importNamespace),
  ImportJobs: eachWith(importJob),
  ImportNodes: eachWith(importNode),
  ImportAllocations: eachWith(importAllocation),
};
