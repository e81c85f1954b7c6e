import { Controller, Put } from '@nestjs/common';
import { lenient } from '#libs/domain';
import type { Entry, Reader, Table } from '#libs/projections';
import { Reads, type Json } from '../access/index.js';
import { Call, Incoming, quote, unsupported } from '../http/index.js';
import { text } from '../wire/fields.js';
import { readMeta } from '../wire/values.js';

/** For each context, as in Nomad. */
const MAX_MATCHES = 20;

type Search = (reader: Reader, prefix: string, namespace: string | undefined) => Promise<string[]>;

/** Finds up to one more than is shown, to tell whether there are more. */
function searchOf<Name extends Table>(
  table: Name,
  inNamespace: boolean,
  idOf: (row: Entry<Name>['row']) => string,
): Search {
  return async (reader, prefix, namespace) => {
    const selection = { prefix, namespace: inNamespace ? namespace : undefined };
    for await (const chunk of reader.scan(table, selection, MAX_MATCHES + 1)) return chunk.map(({ row }) => idOf(row));
    return [];
  };
}

const CONTEXTS = new Map([
  ['jobs', searchOf('jobs', true, (job) => job.jobId)],
  ['allocs', searchOf('allocations', true, (alloc) => alloc.id)],
  ['evals', searchOf('evaluations', true, (evaluation) => evaluation.id)],
  ['deployment', searchOf('deployments', true, (deployment) => deployment.id)],
  ['nodes', searchOf('nodes', false, (node) => node.id)],
  ['node_pools', searchOf('pools', false, (pool) => pool.name)],
  ['namespaces', searchOf('namespaces', false, (namespace) => namespace.name)],
  ['vars', searchOf('variables', true, (variable) => variable.path)],
]);

export const searchBody = lenient({ Prefix: text, Context: text });

@Controller('v1/search')
export class SearchController {
  constructor(private readonly reads: Reads) {}

  @Put()
  search(@Incoming() call: Call): Promise<Json> {
    const body = call.body(searchBody);
    const searches = [...CONTEXTS].filter(([context]) => ['', 'all', context].includes(body.Context));
    if (searches.length === 0) throw unsupported(`searching in the context ${quote(body.Context)}`);
    const work = async (reader: Reader): Promise<unknown> => {
      const Matches: Record<string, string[]> = {};
      const Truncations: Record<string, boolean> = {};
      for (const [context, search] of searches) {
        const ids = await search(reader, body.Prefix, call.listedNamespace);
        Matches[context] = ids.slice(0, MAX_MATCHES);
        Truncations[context] = ids.length > MAX_MATCHES;
      }
      return { Matches, Truncations, ...readMeta(reader.index) };
    };
    return this.reads.stored(call, work, { variant: JSON.stringify(body), keep: false });
  }
}
