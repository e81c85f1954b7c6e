import { createHash } from 'node:crypto';
import { refuseCall, type QuestionOf, type Reply } from '#libs/client';
import { isAtOrUnder, needKey, versionOf } from '#libs/domain';
import type { Change, ClusterNeed, Finding, VariableReader } from '#libs/domain';
import { aclsAreOn } from '../../acl/callers.js';
import type { ApiOptions } from '../../options.js';
import { ServiceDirectory } from '../../services/directory.js';
import { findVariables } from '../../variables/findings.js';
import { keyringOf, type Keyring } from '../../variables/keyring.js';
import type { Asking } from './asking.js';

/** Of one reply, as JSON. It is as much as a template may write, and far below what a connection carries. */
const MAX_FINDINGS_LENGTH = 8 * 1024 * 1024;

/** A need that takes in many variables waits on all of them. */
function topicOf(namespace: string, { kind, name }: ClusterNeed): string {
  const whole = kind === 'key' ? 'keys' : kind;
  return `${namespace} ${needKey({ kind: whole, name: kind === 'variable' || kind === 'service' ? name : '' })}`;
}

/** Answers lookups from the replica, and holds each until a commit changes what it would say. */
class Lookups {
  private readonly keyring: Keyring;
  private readonly directory: ServiceDirectory;
  private readonly waiting = new Map<string, Set<() => void>>();

  constructor(private readonly options: ApiOptions) {
    this.keyring = keyringOf(options);
    this.directory = new ServiceDirectory(options.log.state);
    options.log.onRecord((applied) => applied?.changes.forEach((change) => this.note(change)));
  }

  async answer({ task, needs, known }: QuestionOf<'lookup'>, { alloc, signal }: Asking): Promise<Reply> {
    const { namespace, group } = alloc;
    const jobId = versionOf(this.options.log.state, alloc).job.spec.ParentID || alloc.jobId;
    const topics = needs.map((need) => topicOf(namespace, need));
    while (!signal.aborted) {
      const findings: Finding[] = [];
      const hash = createHash('sha256');
      let length = 0;
      for (const need of needs) {
        let finding = this.find({ namespace, jobId, group, task, confined: aclsAreOn(this.options) }, need);
        const text = JSON.stringify(finding);
        if ((length += text.length) > MAX_FINDINGS_LENGTH) {
          finding = { kind: 'forbidden', reason: `the task's lookups return more than ${MAX_FINDINGS_LENGTH} bytes` };
        }
        findings.push(finding);
        hash.update(text);
      }
      const digest = hash.digest('hex');
      if (digest !== known) return { kind: 'found', findings, digest };
      await this.changed(topics, signal);
    }
    return refuseCall('unavailable', 'The question was withdrawn');
  }

  private find(reader: VariableReader, { kind, name }: ClusterNeed): Finding {
    if (kind === 'service') return this.directory.service(reader.namespace, name);
    if (kind === 'services') return this.directory.services(reader.namespace);
    return findVariables(this.options.log.state, this.keyring, reader, { kind, name });
  }

  private changed(topics: readonly string[], signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        signal.removeEventListener('abort', wake);
        for (const topic of topics) {
          const waiters = this.waiting.get(topic);
          if (waiters?.delete(wake) && waiters.size === 0) this.waiting.delete(topic);
        }
        resolve();
      };
      signal.addEventListener('abort', wake);
      for (const topic of topics) this.waiting.set(topic, (this.waiting.get(topic) ?? new Set<() => void>()).add(wake));
    });
  }

  private note(change: Change): void {
    if (change.table === 'allocations') {
      for (const { namespace, name } of this.directory.apply(change)) this.wake(namespace, name, 'service', 'services');
    }
    const variable = change.table === 'variables' ? (change.after ?? change.before) : undefined;
    if (!variable) return;
    this.wake(variable.namespace, variable.path, 'variable', 'variables');
    if (isAtOrUnder(variable.path, 'consul')) this.wake(variable.namespace, '', 'keys');
  }

  private wake(namespace: string, name: string, ...kinds: ClusterNeed['kind'][]): void {
    for (const kind of kinds) for (const wake of this.waiting.get(topicOf(namespace, { kind, name })) ?? []) wake();
  }
}

/** Made at an API's first lookup, so that a region without templates pays nothing. */
const lookupsByApi = new WeakMap<ApiOptions, Lookups>();

export function answerLookup(question: QuestionOf<'lookup'>, asking: Asking): Promise<Reply> {
  const lookups = lookupsByApi.get(asking.options) ?? new Lookups(asking.options);
  lookupsByApi.set(asking.options, lookups);
  return lookups.answer(question, asking);
}
