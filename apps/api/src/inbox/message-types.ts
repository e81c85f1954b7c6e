import { z } from 'zod';
import { Fields, lenient, type Command } from '#libs/domain';
import type { Writes } from '../access/index.js';
import { failBody, failCommand, promoteBody, promoteCommand } from '../deployments/requests.js';
import { eligibilityBody, eligibilityCommand, nodeDrainBody, nodeDrainCommand } from '../drains/requests.js';
import { Asked, badRequest, parseBody, Query } from '../http/index.js';
import { registerBody, scaleBody } from '../jobs/bodies.js';
import { dispatchBody, dispatchCommand } from '../jobs/dispatch.js';
import { registration, scaleCommand, stopCommand } from '../jobs/requests.js';
import { applyPoolCommand, poolBody } from '../pools/requests.js';
import type { Asker, SharedWrites } from '../regions/index.js';
import { checkSame, flag, text, whole } from '../wire/fields.js';
import type { CloudEvent } from './cloud-event.js';
import { nodeBody, nodeRegistration, statusBody, statusCommand } from './foreign-requests.js';

export const HEARTBEAT = 'drover.node.heartbeat';

export interface Order {
  readonly command: Command;
  readonly warnings?: readonly string[];
}

export interface Surroundings {
  readonly writes: Writes;
  readonly sharedWrites: SharedWrites;
  readonly asker: Asker;
  /** Resolves once every earlier message has taken effect. It costs a round trip, so only what reads the state calls it. */
  readonly settle: () => Promise<void>;
}

export interface MessageType {
  readonly summary: string;
  /** What the subject names. */
  readonly subject: string;
  readonly data: z.ZodType;
  /** Which region acts on it, if not always this one: the one that its job names, or the authority. */
  readonly belongsTo?: 'job' | 'authority';
  /** Throws an `HttpError` where the matching route would. */
  order(event: CloudEvent, surroundings: Surroundings): Order | Promise<Order>;
}

const stopBody = lenient({
  JobID: text,
  Namespace: text,
  Region: text,
  Purge: flag,
  NoShutdownDelay: flag,
  Global: flag,
  EvalPriority: whole.default(0),
});

function askedBy({ namespace, data }: CloudEvent, parameters: Record<string, string> = {}): Asked {
  const query = new URLSearchParams({ ...parameters, ...(namespace && { namespace }) });
  return new Asked(new Query(`?${query.toString()}`), data);
}

/** The id that the URL would hold. Where the data repeats it in `field`, the subject may be left out. */
function subjectOf({ subject, data }: CloudEvent, field: string): string {
  const inData = new Fields(data).text(field);
  if (subject) checkSame(field, inData, subject);
  const id = subject || inData;
  if (!id) throw badRequest('The message has no subject: give the id that the URL would hold');
  return id;
}

/** For a route that needs no state to make its command. */
function like(field: string, commandOf: (asked: Asked, id: string) => Command): MessageType['order'] {
  return (event) => ({ command: commandOf(askedBy(event), subjectOf(event, field)) });
}

/** The route has no body, so the data stands for its query. */
function stopOrder(event: CloudEvent): Order {
  const body = parseBody(stopBody, event.data ?? {});
  const asked = askedBy(event, {
    namespace: body.Namespace,
    purge: String(body.Purge),
    no_shutdown_delay: String(body.NoShutdownDelay),
    global: String(body.Global),
    eval_priority: String(body.EvalPriority),
  });
  return { command: stopCommand(asked, subjectOf(event, 'JobID')) };
}

const ofJob = { subject: "The job's ID", belongsTo: 'job' } as const;
const ofPool = { subject: "The pool's name", belongsTo: 'authority' } as const;
const ofNode = { subject: "The node's ID" };
const ofDeployment = { subject: "The deployment's ID" };

const TYPES: Readonly<Record<string, MessageType>> = {
  'drover.job.register': {
    ...ofJob,
    summary: 'As POST /v1/jobs. Job may have the shape of any Nomad release.',
    data: registerBody,
    order: (event, { writes }) => registration(writes, askedBy(event), event.subject || undefined),
  },
  'drover.job.stop': {
    ...ofJob,
    summary: 'As DELETE /v1/job/{subject}, whose query the data stands for.',
    data: stopBody,
    order: stopOrder,
  },
  'drover.job.scale': {
    ...ofJob,
    summary: 'As POST /v1/job/{subject}/scale.',
    data: scaleBody,
    order: like('JobID', scaleCommand),
  },
  'drover.job.dispatch': {
    ...ofJob,
    summary: 'As POST /v1/job/{subject}/dispatch.',
    data: dispatchBody,
    order: like('JobID', dispatchCommand),
  },
  'drover.node.drain': {
    ...ofNode,
    summary: 'As POST /v1/node/{subject}/drain.',
    data: nodeDrainBody,
    order: like('NodeID', nodeDrainCommand),
  },
  'drover.node.eligibility': {
    ...ofNode,
    summary: 'As POST /v1/node/{subject}/eligibility.',
    data: eligibilityBody,
    order: like('NodeID', eligibilityCommand),
  },
  'drover.pool.apply': {
    ...ofPool,
    summary: 'As POST /v1/node/pool/{subject}.',
    data: poolBody,
    order: like('Name', applyPoolCommand),
  },
  'drover.pool.delete': {
    ...ofPool,
    summary: 'As DELETE /v1/node/pool/{subject}.',
    data: lenient({ Name: text }),
    async order(event, { sharedWrites, asker, settle }): Promise<Order> {
      await settle();
      return { command: await sharedWrites.deletionOf({ kind: 'pool', name: subjectOf(event, 'Name') }, asker) };
    },
  },
  'drover.deployment.promote': {
    ...ofDeployment,
    summary: 'As POST /v1/deployment/promote/{subject}.',
    data: promoteBody,
    order: like('DeploymentID', promoteCommand),
  },
  'drover.deployment.fail': {
    ...ofDeployment,
    summary: 'As POST /v1/deployment/fail/{subject}.',
    data: failBody,
    order: like('DeploymentID', failCommand),
  },
  'drover.node.register': {
    ...ofNode,
    summary: 'Makes the sender a node, or changes what it has said of itself.',
    data: nodeBody,
    order: nodeRegistration,
  },
  [HEARTBEAT]: {
    ...ofNode,
    summary: 'Keeps a node that registered through the inbox ready, or brings it back.',
    data: lenient({ NodeID: text }),
    order: like('NodeID', (_asked, nodeId) => ({ type: 'ReviveForeignNode', nodeId })),
  },
  'drover.allocation.status': {
    subject: "The allocation's ID",
    summary: 'Reports on allocations of a node that registered through the inbox.',
    data: statusBody,
    order: (event) => ({ command: statusCommand(event) }),
  },
};

export const MESSAGE_TYPES: ReadonlyMap<string, MessageType> = new Map(Object.entries(TYPES));
