import { jobEvolvers } from '../job/evolve.js';
import { jobKey, versionKey } from '../job/model.js';
import type { Evolvers } from '../state/evolve.js';
import { indexesAt } from '../state/stamps.js';
import type { Moment, State } from '../state/state.js';
import { jobShownBy } from './lookup.js';
import { importKey, type DocumentType, type ImportEvent } from './model.js';

function noteShape(state: State, type: DocumentType, { version }: { version: number }, at: Moment): void {
  const key = `shape ${type} ${version}`;
  const before = state.imports.get(key);
  if (before?.modifyIndex !== at.index)
    state.imports.put({ kind: 'shape', key, type, version, ...indexesAt(at, before) });
}

function noteObject(state: State, key: string, at: Moment): void {
  state.imports.put({ kind: 'object', key, ...indexesAt(at, state.imports.get(key)) });
}

export const importEvolvers: Evolvers<ImportEvent> = {
  JobImported(state, { job, version, stopped }, at): void {
    const spec = { ...job.current.spec, Stop: stopped };
    const added = { version, reason: 'register', job: { ...job.current, spec }, submission: null } as const;
    jobEvolvers.JobVersionAdded(state, { type: 'JobVersionAdded', ...added }, at);
    noteObject(state, importKey('job', jobKey({ namespace: spec.Namespace, jobId: spec.ID })), at);
    noteShape(state, 'job', job, at);
  },

  NodeImported(state, { node }, at): void {
    const notice = { subsystem: 'Cluster', message: 'Node imported from Nomad', details: {}, ...at } as const;
    state.nodes.put({ ...node.current, statusSinceMs: at.timeMs, notices: [notice], ...indexesAt(at) });
    noteObject(state, importKey('node', node.current.id), at);
    noteShape(state, 'node', node, at);
  },

  AllocationImported(state, event, at): void {
    const { allocation, job, jobVersion } = event;
    const alloc = allocation.current;
    const { namespace, jobId, jobCreateIndex, nodeId, nodeName } = alloc;
    if (!state.jobVersions.get(versionKey(alloc, jobVersion))) {
      const content = {
        version: jobVersion,
        job: jobShownBy(state, event),
        submission: null,
        stable: false,
        tag: null,
      };
      state.jobVersions.put({
        namespace,
        jobId,
        jobCreateIndex,
        ...content,
        submitTimeMs: at.timeMs,
        ...indexesAt(at),
      });
    }
    state.allocations.put({
      ...alloc,
      jobVersion,
      // Before 0.9.2 an allocation knew only its node's id.
      nodeName: nodeName === nodeId ? (state.nodes.get(nodeId)?.name ?? nodeId) : nodeName,
      imported: alloc.imported && { ...alloc.imported, atMs: at.timeMs },
      createTimeMs: alloc.createTimeMs || at.timeMs,
      modifyTimeMs: alloc.modifyTimeMs || at.timeMs,
      ...indexesAt(at),
    });
    noteShape(state, 'allocation', allocation, at);
    noteShape(state, 'job', job, at);
  },
};
