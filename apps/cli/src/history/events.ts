import { setTimeout as sleep } from 'node:timers/promises';
import { stateOf } from '../alloc/describe.js';
import { healthOf } from '../deployment/view.js';
import { MAX_RETRIES, RETRY_DELAY_MS } from '../program/follow.js';
import type { Api } from '../remote/api.js';
import { isPassing, Unreachable } from '../remote/remote.js';
import type { AllocStub, Deployment, Evaluation, Job, NodeStub, Registration } from '../remote/wire.js';
import { print, printJson, roomIn, wantsJson, warn } from '../terminal/output.js';
import { cyan, dim, joined, type Text } from '../terminal/text.js';
import { shortId, status, timeOfDay } from '../terminal/words.js';

const RECENT_COMMITS = 100;
/** Those of `AllocationUpdateDesiredStatus` and the like run over. */
const TYPE_WIDTH = 22;

interface EventFlags {
  readonly follow?: boolean;
  readonly index?: number;
  readonly topic?: readonly string[];
}

interface StreamEvent {
  readonly Type: string;
  readonly Key: string;
  readonly Index: number;
  readonly Payload: {
    readonly Job?: Job;
    readonly Allocation?: AllocStub;
    readonly Deployment?: Deployment;
    readonly Evaluation?: Evaluation;
    readonly Node?: NodeStub;
    readonly Service?: Registration & { readonly ServiceName: string };
  };
}

function summaryOf({ Key, Payload }: StreamEvent): Text {
  const {
    Job: job,
    Allocation: alloc,
    Deployment: deployment,
    Evaluation: evaluation,
    Node: node,
    Service: service,
  } = Payload;
  if (job) return [`job ${job.ID} v${job.Version} `, status(job.Stop ? 'stopped' : job.Status)];
  if (alloc) {
    const healthy = alloc.DeploymentStatus?.Healthy;
    const health =
      typeof healthy === 'boolean' && stateOf(alloc) === 'running' && status(healthy ? 'healthy' : 'unhealthy');
    return [`alloc ${shortId(Key)} ${alloc.Name} on ${alloc.NodeName} `, joined([status(stateOf(alloc)), health])];
  }
  if (deployment)
    return [
      `deployment ${shortId(Key)} of ${deployment.JobID} `,
      status(deployment.Status),
      `, ${healthOf(deployment)} healthy`,
    ];
  if (evaluation)
    return [`eval ${shortId(Key)} of ${evaluation.JobID} for ${evaluation.TriggeredBy} `, status(evaluation.Status)];
  if (node)
    return [
      `node ${node.Name} `,
      status(node.Status),
      ', ',
      status(node.Drain ? 'draining' : node.SchedulingEligibility),
    ];
  return service ? `service ${service.ServiceName} at ${service.Address}:${service.Port}` : `pool ${Key}`;
}

export async function printEvents(api: Api, { follow = false, index, topic }: EventFlags): Promise<void> {
  const start = index ?? Math.max((await api.lastIndex()) + 1 - (follow ? 0 : RECENT_COMMITS), 1);
  // An event has no time of its own, and only one that has just happened can be given ours.
  const isLive = follow && index === undefined;
  let next = start;
  for (let failures = 0, connected = false; ;) {
    try {
      for await (const { Index, Events = [] } of api.frames<{ Index?: number; Events?: StreamEvent[] }>(
        'event/stream',
        { index: next, topic, follow },
      )) {
        if (follow && !connected) warn(dim(`Following events from index ${next}.`));
        [failures, connected] = [0, true];
        for (const event of Events) {
          if (wantsJson()) printJson(event, 0);
          else
            print(
              joined(
                [isLive && dim(timeOfDay()), dim(event.Index), cyan(event.Type.padEnd(TYPE_WIDTH)), summaryOf(event)],
                '  ',
              ),
            );
        }
        if (Index !== undefined) next = Index + 1;
        await roomIn(process.stdout);
      }
      if (follow) throw new Unreachable('The API ended the stream.');
      if (next === start)
        warn(`No events since index ${start}.${start > 1 ? ' --index 1 starts at the beginning.' : ''}`);
      return;
    } catch (error) {
      if (!connected || !isPassing(error) || ++failures > MAX_RETRIES) throw error;
      if (failures === 1) warn(dim(`Trying again from index ${next}: ${error.message}`));
      await sleep(RETRY_DELAY_MS);
    }
  }
}
