import { Fault } from './language/errors.js';
import { MAX_NEED_LENGTH, MAX_NEEDS, needKey, type Finding, type Need } from './needs.js';

/** All that a render may know. */
export interface World {
  readonly namespace: string;
  readonly nowMs: number;
  /** What `env` reads. */
  readonly variables: ReadonlyMap<string, string>;
  /** By `needKey`. */
  readonly findings: ReadonlyMap<string, Finding>;
  /** A clock that runs only while this process computes, so that a busy machine fails no template. */
  readonly processorMs: () => number;
  /** In hex. */
  hash(algorithm: 'md5' | 'sha1' | 'sha256', text: string): string;
  /** From 0 up to `count`. */
  randomBelow(count: number): number;
  newId(): string;
}

/** One render's reads. A read of what is not known yet gives nothing, so that one pass learns of as many as it can. */
export class Sources {
  readonly needs = new Map<string, Need>();
  /** What it cannot do without, in words. */
  readonly missing = new Set<string>();
  lacksAnswers = false;

  constructor(readonly world: World) {}

  /** `requiredAs` names a need that must exist before there is any output. */
  read(need: Need, requiredAs?: string): Finding | undefined {
    if (need.name.length > MAX_NEED_LENGTH) throw new Fault(`a name is longer than ${MAX_NEED_LENGTH} characters`);
    const key = needKey(need);
    if (!this.needs.has(key) && this.needs.size >= MAX_NEEDS) throw new Fault(`more than ${MAX_NEEDS} lookups`);
    this.needs.set(key, need);
    const finding = this.world.findings.get(key);
    if (finding === undefined) this.lacksAnswers = true;
    else if (finding.kind === 'forbidden') throw new Fault(finding.reason);
    else if (finding.kind === 'unavailable') this.missing.add(`${requiredAs ?? key}: ${finding.reason}`);
    else if (finding.kind === 'absent' && requiredAs) this.missing.add(requiredAs);
    return finding;
  }
}
