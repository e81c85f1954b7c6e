import { Report } from '../jobspec/report.js';
import { ONLY } from '../region/model.js';
import { rehearse, type Draft, type Inputs } from '../state/draft.js';
import type { Result } from '../state/result.js';
import type { State } from '../state/state.js';
import { importDeciders, type Outcome } from './decide.js';
import { allocationOf, jobOf, nodeOf, type Destination } from './documents.js';
import { Fields, type Json } from './fields.js';
import { IMPLIED_WARNING, impliedHomes } from './implied.js';
import type { ImportCommand } from './model.js';
import { IMPORT_LISTS, type ImportList, type ImportRequest } from './request.js';
import { namespaceOf, poolOf } from './settings.js';

/** With a full pass beside it, a batch stays far below a commit's limit, and keeps the writer for milliseconds. */
const BATCH_BYTES = 256 * 1024;
const BATCH_OBJECTS = 100;

export interface Subject {
  readonly list: ImportList;
  readonly name: string;
  /** Empty for what has none. */
  readonly namespace: string;
  readonly warnings: readonly string[];
}

/** What became of one object. */
export type Verdict = Subject & Outcome;

/** What one commit is asked to take. `subjects` are in the order of the command's items. */
export interface Batch {
  readonly list: ImportList;
  /** As they were given, the refused among them. */
  readonly objects: readonly Json[];
  readonly command: ImportCommand;
  readonly subjects: readonly Subject[];
  /** The objects that were found wanting on the way. */
  readonly refused: readonly Verdict[];
}

function subjectOf(list: ImportList, object: Json, warnings: string[]): Subject {
  const fields = new Fields(object);
  const namespace = fields.text('Namespace') || fields.object('Job').text('Namespace') || 'default';
  const name = fields.text(list === 'NodePools' || list === 'Namespaces' ? 'Name' : 'ID');
  return { list, name, namespace: list === 'Jobs' || list === 'Allocations' ? namespace : '', warnings };
}

function* chunksOf(objects: readonly Json[]): Iterable<Json[]> {
  let chunk: Json[] = [];
  let bytes = 0;
  for (const object of objects) {
    const size = JSON.stringify(object).length;
    if (chunk.length === BATCH_OBJECTS || (chunk.length > 0 && bytes + size > BATCH_BYTES)) {
      yield chunk;
      [chunk, bytes] = [[], 0];
    }
    chunk.push(object);
    bytes += size;
  }
  if (chunk.length > 0) yield chunk;
}

function batchOf(list: ImportList, objects: readonly Json[], to: Destination): Batch {
  const subjects: Subject[] = [];
  const refused: Verdict[] = [];
  function itemsBy<Item>(read: (object: Fields, report: Report, to: Destination) => Item | null): Item[] {
    return objects.flatMap((object) => {
      const [fields, report] = [new Fields(object), new Report()];
      const item = read(fields, report, to);
      // The job parser has named these in its own words.
      if (list !== 'Jobs') for (const problem of fields.problems) report.refuse(problem);
      if (item && report.errors.length === 0) {
        subjects.push(subjectOf(list, object, report.warnings));
        return [item];
      }
      refused.push({ ...subjectOf(list, object, []), status: 'refused', note: report.errors.join('; ') });
      return [];
    });
  }
  const commands: Record<ImportList, () => ImportCommand> = {
    NodePools: () => ({ type: 'ImportPools', items: itemsBy(poolOf) }),
    Namespaces: () => ({ type: 'ImportNamespaces', items: itemsBy(namespaceOf) }),
    Jobs: () => ({ type: 'ImportJobs', items: itemsBy(jobOf) }),
    Nodes: () => ({ type: 'ImportNodes', items: itemsBy(nodeOf) }),
    Allocations: () => ({ type: 'ImportAllocations', items: itemsBy(allocationOf) }),
  };
  return { list, objects, command: commands[list](), subjects, refused };
}

function* impliedBatches(request: ImportRequest, to: Destination): Iterable<Batch> {
  const homes = impliedHomes(request, to);
  for (const list of ['NodePools', 'Namespaces'] as const) {
    for (const objects of chunksOf(homes[list])) {
      const batch = batchOf(list, objects, to);
      yield { ...batch, subjects: batch.subjects.map((subject) => ({ ...subject, warnings: [IMPLIED_WARNING] })) };
    }
  }
}

/** Each batch is made only when it is asked for, from the state as the earlier ones have left it. */
export function* importBatches(request: ImportRequest, destination: () => Destination): Iterable<Batch> {
  for (const list of IMPORT_LISTS) {
    if (list === 'Jobs') yield* impliedBatches(request, destination());
    for (const objects of chunksOf(request.lists[list])) yield batchOf(list, objects, destination());
  }
}

export function verdictsOf({ subjects, refused }: Batch, result: Result): Verdict[] {
  const decided = subjects.map((subject, at): Verdict => {
    const outcome = result.ok ? result.outcomes?.[at] : undefined;
    return { ...subject, ...(outcome ?? { status: 'refused', note: result.ok ? 'no outcome' : result.message }) };
  });
  return [...refused, ...decided];
}

function decideOn<Type extends ImportCommand['type']>(
  draft: Draft,
  command: Parameters<(typeof importDeciders)[Type]>[1] & { type: Type },
): Result {
  return importDeciders[command.type as Type](draft, command);
}

/** What these batches would do, one after the other. The state is left as it was. */
export function previewImport(state: State, inputs: Inputs, batches: Iterable<Batch>): Verdict[] {
  return rehearse(state, inputs, (draft) => {
    // A follower has its authority make pools and namespaces, by the same rules.
    state.authority.remove(ONLY);
    const verdicts: Verdict[] = [];
    for (const batch of batches) {
      verdicts.push(...verdictsOf(batch, decideOn(draft, batch.command)));
      draft.nextCommit();
    }
    return verdicts;
  });
}
