import { z } from 'zod';
import {
  ALLOCATION_VERSION,
  Fields,
  formatErrors,
  lenient,
  MAX_REPORT_TEXT,
  parseNode,
  taskStatesOf,
  type CommandOf,
  type ForeignReport,
} from '#libs/domain';
import { badRequest, MAX_LISTED_ISSUES, parseBody, quote } from '../http/index.js';
import { checkSame, text } from '../wire/fields.js';
import type { CloudEvent } from './cloud-event.js';
import { checkVersion } from './versions.js';

/** Keeps a report's commit far under the log's limit. */
const MAX_REPORTED_ALLOCATIONS = 1000;

export const nodeBody = lenient({
  Node: z.unknown().optional().describe("Nomad's node, of any release. Its fields may also stand in `data` itself."),
});

const statusFields = {
  ID: text,
  NodeID: text,
  ClientStatus: z
    .enum(['pending', 'running', 'complete', 'failed', ''], 'is pending, running, complete or failed')
    .default(''),
  ClientDescription: text,
  TaskStates: z.record(z.string(), z.unknown()).optional().describe("Nomad's task states, by task name."),
  DeploymentStatus: lenient({ Healthy: z.boolean().optional() }).optional(),
};
const oneStatus = lenient(statusFields);

export const statusBody = lenient({
  ...statusFields,
  Alloc: z.array(oneStatus).min(1).max(MAX_REPORTED_ALLOCATIONS).optional().describe('Several, in place of one.'),
});

export function nodeRegistration({ data, subject }: CloudEvent): {
  command: CommandOf<'RegisterForeignNode'>;
  warnings: string[];
} {
  const parsed = parseNode(parseBody(nodeBody, data).Node ?? data, subject ?? '');
  if (!parsed.ok) throw badRequest(formatErrors(parsed.errors));
  const { id: nodeId, profile, eligible, warnings } = parsed;
  if (subject) checkSame("The node's ID", nodeId, subject);
  return { command: { type: 'RegisterForeignNode', nodeId, profile, eligible }, warnings };
}

/** In a list, the subject may be the node that speaks. */
function reportOf(given: unknown, subject: string, inList: boolean): ForeignReport {
  const alloc = new Fields(given);
  checkVersion('The allocation', alloc.get('v'), ALLOCATION_VERSION);
  const { ID, NodeID, ClientStatus, ClientDescription, TaskStates, DeploymentStatus } = parseBody(oneStatus, given);
  const allocId = ID || subject;
  if (!allocId) throw badRequest("Give the allocation's ID as the subject, or as ID");
  if (subject && !inList) checkSame('ID', ID, subject);
  const healthy = DeploymentStatus?.Healthy ?? null;
  if (!ClientStatus && healthy === null) throw badRequest(`The report on ${quote(allocId)} has no ClientStatus`);
  const tasks = TaskStates ? taskStatesOf(alloc) : [];
  if (alloc.problems.size > 0) throw badRequest([...alloc.problems].slice(0, MAX_LISTED_ISSUES).join('; '));
  return {
    allocId,
    nodeId: NodeID || (subject === allocId ? '' : subject) || null,
    status: ClientStatus || null,
    description: ClientDescription.slice(0, MAX_REPORT_TEXT),
    healthy,
    tasks: tasks.length > 0 ? tasks : null,
  };
}

export function statusCommand({ data, subject }: CloudEvent): CommandOf<'ReportForeignAllocations'> {
  const inner = new Fields(data).get('Alloc');
  const inList = Array.isArray(inner);
  if (inList) parseBody(statusBody, data);
  const given: unknown[] = inList ? inner : [inner ?? data];
  return { type: 'ReportForeignAllocations', reports: given.map((each) => reportOf(each, subject ?? '', inList)) };
}
