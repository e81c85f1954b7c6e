import type { Authorizer } from '#libs/domain';
import { Reader, type Bodies, type Entry, type Scope, type Selection, type Table } from '#libs/projections';
import { denied } from '../http/index.js';

type Sight<Row> = (acl: Authorizer, row: Row, isListed: boolean) => boolean;

const ofNodes = (acl: Authorizer): boolean => acl.area('node', 'read');
const ofJob: Sight<{ readonly namespace: string }> = (acl, { namespace }) => acl.namespace(namespace, 'read-job');
const ofSpec: Sight<{ readonly namespace: string }> = (acl, { namespace }, isListed) =>
  isListed ? acl.namespace(namespace, 'list-jobs') : acl.namespace(namespace, 'read-job', 'read-job-scaling');

/** Who may see a row. Total, so that whoever adds a table decides. */
const SIGHTS: { readonly [Name in Table]: Sight<Bodies[Name]> } = {
  namespaces: (acl, { name }) => acl.knowsNamespace(name),
  pools: (acl, { name }) => acl.pool(name, 'read'),
  nodes: ofNodes,
  drainOperations: ofNodes,
  rebalances: ofNodes,
  jobs: ofSpec,
  jobVersions: ofSpec,
  allocations: ofJob,
  evaluations: ofJob,
  deployments: ofJob,
  services: ofJob,
  variables: (acl, { namespace, path }, isListed) => acl.variable(namespace, path, isListed ? 'list' : 'read'),
};

/** Reads for one caller: a list leaves out what they may not see, and asking for such a row is refused. */
class ScreenedReader extends Reader {
  constructor(
    private readonly inner: Reader,
    private readonly acl: Authorizer,
  ) {
    super(() => Promise.reject(new Error('A screened reader has no connection of its own')));
  }

  override get index(): number {
    return this.inner.index;
  }

  override async get<Name extends Table>(table: Name, key: string): Promise<Entry<Name> | undefined> {
    const entry = await this.inner.get(table, key);
    if (entry && !SIGHTS[table](this.acl, entry.row, false)) throw denied();
    return entry;
  }

  /** What a visible row refers to is part of it. */
  override referenced<Name extends Table>(table: Name, keys: readonly string[]): Promise<Map<string, Entry<Name>>> {
    return this.inner.referenced(table, keys);
  }

  override dependOn(table: Table, scope?: Scope): Promise<void> {
    return this.inner.dependOn(table, scope);
  }

  /** Chunks are filled up again, since a caller may take a short one for the last. */
  override async *scan<Name extends Table>(
    table: Name,
    selection: Selection,
    expected?: number,
  ): AsyncIterable<Entry<Name>[]> {
    // A job's own records are only ever listed by someone who has been let at the job.
    if (selection.scope?.[0] === 'job') return yield* this.inner.scan(table, selection, expected);
    let kept: Entry<Name>[] = [];
    for await (const chunk of this.inner.scan(table, selection, expected)) {
      kept.push(...chunk.filter(({ row }) => SIGHTS[table](this.acl, row, true)));
      if (kept.length < Math.min(expected ?? Infinity, chunk.length)) continue;
      yield kept;
      kept = [];
    }
    yield kept;
  }
}

export function screened(reader: Reader, acl: Authorizer): Reader {
  return acl.isManagement ? reader : new ScreenedReader(reader, acl);
}
