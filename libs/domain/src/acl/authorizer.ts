import { matchesAny } from '../constraint/glob.js';
import type {
  Area,
  GlobGrant,
  NamespaceCapability,
  PoolCapability,
  Rules,
  VariableCapability,
  VolumeCapability,
} from './rules.js';

type Capabilities = ReadonlySet<string>;
/** Joins a namespace to a variable's path, and can be in neither. */
const SEPARATOR = '\0';

/** The name itself is closest, and then the glob that spells out most of it. */
function closeness(glob: string): number {
  return glob.includes('*') ? glob.replaceAll('*', '').length : Infinity;
}

/** What the closest glob is given, by all policies together. Of equally close ones, a `deny` wins, or else the first by name. */
function closest(grants: readonly GlobGrant[], name: string): Capabilities {
  const matching = grants.filter(({ glob }) => matchesAny([glob], name));
  const best = matching.reduce((most, { glob }) => Math.max(most, closeness(glob)), 0);
  const tied = matching.filter(({ glob }) => closeness(glob) === best);
  if (tied.some(({ capabilities }) => capabilities.includes('deny'))) return new Set(['deny']);
  const [first] = tied.map(({ glob }) => glob).sort();
  return new Set(tied.flatMap(({ glob, capabilities }) => (glob === first ? capabilities : [])));
}

function grantsAny(grants: readonly GlobGrant[], wanted: readonly string[]): boolean {
  return grants.some(
    ({ capabilities }) => !capabilities.includes('deny') && wanted.some((each) => capabilities.includes(each)),
  );
}

/** What a set of policies allows. Where a method takes several capabilities, any one of them will do. */
export class Authorizer {
  static readonly MANAGEMENT = new Authorizer([], true);

  private readonly namespaces: Rules['namespaces'];
  private readonly variables: readonly GlobGrant[];
  /** A list asks about the same few namespaces for every row. */
  private readonly byNamespace = new Map<string, Capabilities>();

  constructor(
    private readonly rules: readonly Rules[],
    readonly isManagement = false,
  ) {
    this.namespaces = rules.flatMap(({ namespaces }) => namespaces);
    this.variables = this.namespaces.flatMap(({ glob: namespace, variables }) =>
      variables.map(({ glob, capabilities }) => ({ glob: namespace + SEPARATOR + glob, capabilities })),
    );
  }

  namespace(name: string, ...wanted: NamespaceCapability[]): boolean {
    return this.isManagement || wanted.some((each) => this.capabilitiesIn(name).has(each));
  }

  /** By the job's key. */
  readonly seesJob = (key: string): boolean => this.namespace(key.split('/', 1)[0] ?? '', 'read-job');

  /** Whether that could be so in any namespace. It is only a first sieve. */
  someNamespace(...wanted: NamespaceCapability[]): boolean {
    return this.isManagement || grantsAny(this.namespaces, wanted);
  }

  /** Whether it may do anything at all there, and so may know that the namespace exists. */
  knowsNamespace(name: string): boolean {
    if (this.isManagement) return true;
    const held = this.capabilitiesIn(name);
    if (held.has('deny')) return false;
    return (
      held.size > 0 || this.namespaces.some(({ glob, variables }) => variables.length > 0 && matchesAny([glob], name))
    );
  }

  variable(namespace: string, path: string, wanted: VariableCapability): boolean {
    if (this.isManagement) return true;
    if (this.capabilitiesIn(namespace).has('deny') || path.includes(SEPARATOR)) return false;
    const held = closest(this.variables, namespace + SEPARATOR + path);
    return held.has(wanted) || (wanted === 'list' && held.has('read'));
  }

  someVariable(wanted: VariableCapability): boolean {
    return this.isManagement || grantsAny(this.variables, [wanted]);
  }

  pool(name: string, wanted: PoolCapability): boolean {
    return this.isManagement || closest(this.all('pools'), name).has(wanted);
  }

  somePool(...wanted: PoolCapability[]): boolean {
    return this.isManagement || grantsAny(this.all('pools'), wanted);
  }

  hostVolume(name: string, ...wanted: VolumeCapability[]): boolean {
    const held = closest(this.all('hostVolumes'), name);
    return this.isManagement || wanted.some((each) => held.has(each));
  }

  /** Writing includes reading. */
  area(area: Area, wanted: 'read' | 'write'): boolean {
    const levels = this.rules.map((rules) => rules[area]);
    return this.isManagement || (!levels.includes('deny') && (levels.includes('write') || levels.includes(wanted)));
  }

  /** A backup holds every namespace, so no `policy` of the operator block implies it. */
  get savesSnapshots(): boolean {
    const held = this.rules.flatMap(({ operator, operatorCapabilities }) => [operator, ...operatorCapabilities]);
    return this.isManagement || (held.includes('snapshot-save') && !held.includes('deny'));
  }

  private all(kind: 'pools' | 'hostVolumes'): GlobGrant[] {
    return this.rules.flatMap((rules) => rules[kind]);
  }

  private capabilitiesIn(name: string): Capabilities {
    let held = this.byNamespace.get(name);
    if (!held) {
      // Keys join a namespace to a name with a slash, so "prod/a" would match other globs and reach into "prod".
      held = name.includes('/') || name.includes(SEPARATOR) ? new Set(['deny']) : closest(this.namespaces, name);
      this.byNamespace.set(name, held);
    }
    return held;
  }
}
