import type { Api } from '../remote/api.js';
import { shortId } from '../terminal/words.js';

/** More than a shell can usefully offer. */
const MAX_CANDIDATES = 200;

/** A word, and what it is. */
export type Candidate = readonly [word: string, description?: string];

type Listed = Readonly<Record<string, string>>;
type Lister = (api: Api, prefix: string) => Promise<Candidate[]>;

const listed =
  (path: string, candidateOf: (item: Listed) => Candidate, byPrefix = true): Lister =>
  async (api, prefix) =>
    (await api.list<Listed>(path, byPrefix ? { prefix, per_page: MAX_CANDIDATES, reverse: true } : {})).map(
      candidateOf,
    );

const byName = ({ Name = '', Status }: Listed): Candidate => [Name, Status];
const byId =
  (detail: string): ((item: Listed) => Candidate) =>
  (item) => [shortId(item.ID ?? ''), item[detail]];
const both =
  (...listers: Lister[]): Lister =>
  async (api, prefix) =>
    (await Promise.all(listers.map((lister) => lister(api, prefix)))).flat();

const jobs = listed('jobs', ({ ID = '', Status }) => [ID, Status]);

/** By the name that a command's usage gives the operand, or the flag's value. */
export const LISTERS: ReadonlyMap<string, Lister> = new Map(
  Object.entries({
    job: jobs,
    node: listed('nodes', byName, false),
    pool: listed('node/pools', byName),
    namespace: listed('namespaces', byName),
    alloc: both(listed('allocations', byId('Name')), jobs),
    deployment: both(listed('deployments', byId('JobID')), jobs),
    drain: listed('drains', byId('Selection')),
    eval: listed('evaluations', byId('JobID')),
    variable: listed('vars', ({ Path = '' }) => [Path]),
    policy: listed('acl/policies', byName),
    role: listed('acl/roles', byName, false),
    token: listed('acl/tokens', ({ AccessorID = '', Name }) => [shortId(AccessorID), Name]),
    service: async (api: Api) =>
      (await api.list<{ Services: Listed[] }>('services')).flatMap(({ Services }) =>
        Services.map(({ ServiceName = '' }): Candidate => [ServiceName]),
      ),
  }),
);
