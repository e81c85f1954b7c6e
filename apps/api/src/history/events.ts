import { identityOf, versionKey } from '#libs/domain';
import type { HistoryReader, Revisions } from '#libs/projections';
import { wholeAllocations } from '../allocations/queries.js';
import { deploymentShape } from '../deployments/shape.js';
import { evaluationShape } from '../evaluations/shape.js';
import { found } from '../http/index.js';
import { jobShape, versionShape } from '../jobs/shape.js';
import { nodeShape } from '../nodes/shape.js';
import { poolShape } from '../pools/shape.js';
import { presentRegistrations } from '../services/queries.js';
import type { Wire } from '../wire/values.js';

export const TOPICS = ['NodePool', 'Node', 'Job', 'Evaluation', 'Deployment', 'Allocation', 'Service'] as const;
export type Topic = (typeof TOPICS)[number];

interface Content {
  readonly write: string | null;
  readonly key: string;
  readonly namespace?: string;
  readonly filterKeys?: readonly string[];
  readonly payload: () => Wire;
}

export interface StreamEvent {
  readonly topic: Topic;
  readonly key: string;
  readonly namespace: string;
  readonly filterKeys: readonly string[] | null;
  /** Made when the first reader wants it, and shared with the rest. */
  readonly json: () => string;
}

export interface StreamCommit {
  readonly index: number;
  readonly events: readonly StreamEvent[];
}

/** One topic's events for each of some commits. */
type Source = (commits: readonly Revisions[], history: HistoryReader) => Content[][] | Promise<Content[][]>;

function eachCommit(contentOf: (commit: Revisions, history: HistoryReader) => Content[] | Promise<Content[]>): Source {
  return async (commits, history) => {
    const contents: Content[][] = [];
    for (const commit of commits) contents.push(await contentOf(commit, history));
    return contents;
  };
}

async function jobEvents(commit: Revisions, history: HistoryReader): Promise<Content[]> {
  const jobs = commit.of('jobs').filter(({ write }) => write !== null);
  if (jobs.length === 0) return [];
  const keyOf = ({ row }: (typeof jobs)[number]): string => versionKey(identityOf(row), row.version);
  const added = new Map(commit.of('jobVersions').map((version) => [version.key, version]));
  const missing = jobs.map(keyOf).filter((key) => !added.has(key));
  const earlier = await history.at(commit.index).referenced('jobVersions', missing);
  return jobs.map((job) => {
    const { row: version } = found(added.get(keyOf(job)) ?? earlier.get(keyOf(job)), 'job version');
    const payload = (): Wire => ({
      Job: job.removed ? versionShape(version, 'dead') : jobShape(job, version),
      ...(job.removed && { Deleted: true }),
    });
    return { write: job.write, key: job.row.jobId, namespace: job.row.namespace, payload };
  });
}

/** The payload leaves the job out, and the rest needs only its specification, which never changes. */
const allocationEvents: Source = async (commits, history) => {
  const revised = commits.map((commit) => commit.of('allocations').filter(({ write }) => write !== null));
  const wholeOf = await wholeAllocations(
    history.present(),
    revised.flat().map(({ row }) => row),
  );
  return revised.map((allocations) =>
    allocations.map(({ write, key, row }) => ({
      write,
      key,
      namespace: row.namespace,
      filterKeys: [row.jobId, row.deploymentId ?? ''],
      payload: () => ({ Allocation: { ...wholeOf(row), Job: undefined } }),
    })),
  );
};

async function serviceEvents(commit: Revisions, history: HistoryReader): Promise<Content[]> {
  const services = commit.of('services');
  const listed = await presentRegistrations(history.at(commit.index), services);
  return services.map(({ write, key, row }, at) => ({
    write,
    key,
    namespace: row.namespace,
    filterKeys: [row.jobId, row.name],
    payload: () => ({ Service: listed[at]?.shown }),
  }));
}

const SOURCES: Readonly<Record<Topic, Source>> = {
  NodePool: eachCommit((commit) =>
    commit.of('pools').map(({ write, key, row }) => ({ write, key, payload: () => ({ NodePool: poolShape(row) }) })),
  ),
  Node: eachCommit((commit) =>
    commit.of('nodes').map(({ write, key, row }) => ({ write, key, payload: () => ({ Node: nodeShape(row) }) })),
  ),
  Job: eachCommit(jobEvents),
  Evaluation: eachCommit((commit) =>
    commit.of('evaluations').map(({ write, key, row }) => ({
      write,
      key,
      namespace: row.namespace,
      filterKeys: [row.jobId, row.deploymentId ?? ''],
      payload: () => ({ Evaluation: evaluationShape(row) }),
    })),
  ),
  Deployment: eachCommit((commit) =>
    commit.of('deployments').map((deployment) => ({
      write: deployment.write,
      key: deployment.key,
      namespace: deployment.row.namespace,
      filterKeys: [deployment.row.jobId],
      payload: () => ({ Deployment: deploymentShape(deployment) }),
    })),
  ),
  Allocation: allocationEvents,
  Service: eachCommit(serviceEvents),
};

function eventOf(topic: Topic, index: number, content: Content): StreamEvent {
  const { write, key, namespace = '', filterKeys = null, payload } = content;
  const head = { Topic: topic, Type: write, Key: key, Namespace: namespace, FilterKeys: filterKeys, Index: index };
  let json: string | undefined;
  return { topic, key, namespace, filterKeys, json: () => (json ??= JSON.stringify({ ...head, Payload: payload() })) };
}

/** The next commits from an index on, in Nomad's shape. Empty at the end of history. */
export async function readEvents(
  history: HistoryReader,
  from: number,
  topics: readonly Topic[],
): Promise<StreamCommit[]> {
  await history.dependOn();
  const revisions = await history.revisionsFrom(from);
  const byTopic: [Topic, Content[][]][] = [];
  for (const topic of topics) byTopic.push([topic, await SOURCES[topic](revisions, history)]);
  return revisions.map(({ index }, at) => ({
    index,
    events: byTopic.flatMap(([topic, contents]) =>
      (contents[at] ?? []).filter(({ write }) => write !== null).map((content) => eventOf(topic, index, content)),
    ),
  }));
}
