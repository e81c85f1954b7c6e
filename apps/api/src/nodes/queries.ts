import { ALL_POOL, inPool } from '#libs/domain';
import type { Reader } from '#libs/projections';
import { readPage, type Page } from '../access/index.js';
import type { Query } from '../http/index.js';
import { nodeResources, nodeShape, nodeStub } from './shape.js';

export function listNodes(reader: Reader, query: Query, pool = ALL_POOL): Promise<Page> {
  const withResources = query.flag('resources');
  const withOs = query.flag('os');
  return readPage(reader, query, { table: 'nodes' }, (entries) =>
    entries
      .filter(({ row }) => inPool(row, pool))
      .map(({ row, cursor }) => ({
        cursor,
        shown: {
          ...nodeStub(row),
          ...(withResources && nodeResources(row)),
          ...(withOs && { Attributes: { 'os.name': row.attributes['os.name'] ?? '' } }),
        },
        whole: () => nodeShape(row),
      })),
  );
}
