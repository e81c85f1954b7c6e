import type { DrainEvent } from '../drain/events.js';
import { operationOf } from '../drain/evolve.js';
import type { DrainOperation, DrainSpec } from '../drain/model.js';
import { jobKey } from '../job/model.js';
import { formatDuration, SECOND_NS } from '../jobspec/duration.js';
import type { Node } from '../node/model.js';
import type { RebalanceEvent } from '../rebalance/model.js';
import { ofRow, type Tellers } from './fact.js';
import { nodeFact, ofNode } from './nodes.js';
import type { Scene } from './scene.js';
import { drainSubject, moveSubject, rowSubject, type Subject } from './subjects.js';
import { counted, saying, shortId } from './words.js';

function terms({ deadlineMs, ignoreSystemJobs }: DrainSpec): string {
  const deadline =
    deadlineMs > 0 ? `with a deadline of ${formatDuration((deadlineMs / 1000) * SECOND_NS)}` : 'with no deadline';
  return (deadlineMs < 0 ? 'by force' : deadline) + (ignoreSystemJobs ? ', leaving system jobs' : '');
}

/** `nomad node drain -m` sends `message` or `cancel_message`, and `-meta` anything. */
function noted({ message, cancel_message: cancelMessage, ...rest }: Readonly<Record<string, string>>): string {
  const pairs = Object.entries(rest).map(([key, value]) => `${key}=${value}`);
  return saying([message, cancelMessage, ...pairs].filter(Boolean).join(', '));
}

/** The drain that this one amends, or the wider plan that it is a step of. */
function causesOfDrain(scene: Scene, node: Node): Subject[] {
  if (scene.before('nodes', node.id)?.drain) return [drainSubject(node.id)];
  const operation = operationOf(scene.state, node.id);
  if (operation) return [rowSubject('drainOperations', operation.id)];
  const member = scene.row('members', node.memberId);
  return member?.phase === 'draining' ? [rowSubject('members', member.id)] : [];
}

function nodesAndPools(scene: Scene, { nodes }: DrainOperation): Subject[] {
  const pools = nodes.flatMap(({ nodeId }) => scene.row('nodes', nodeId)?.pool ?? []);
  return [
    ...nodes.map(({ nodeId }) => rowSubject('nodes', nodeId)),
    ...[...new Set(pools)].map((pool) => rowSubject('pools', pool)),
  ];
}

export const drainTellers: Tellers<DrainEvent | RebalanceEvent> = {
  DrainSet: ofNode((node, { spec, meta }, scene) => {
    const verb = scene.before('nodes', node.id)?.drain ? 'now drains' : 'was told to drain';
    const fact = nodeFact(node, `${verb} ${terms(spec)}${noted(meta)}`);
    return { ...fact, decides: [drainSubject(node.id)], because: causesOfDrain(scene, node) };
  }),

  DrainForced: ofNode((node, _, { commit }) => {
    const drain = [drainSubject(node.id)];
    const { deadlineMs = 0, forceAtMs = null } = node.drain ?? {};
    const overdue = deadlineMs > 0 && forceAtMs !== null && forceAtMs <= commit.time;
    const what = `${overdue ? 'has reached its drain deadline, and ' : ''}is being emptied without waiting for replacements`;
    return { ...nodeFact(node, what), decides: drain, because: drain };
  }),

  DrainCancelled: ofNode((node, { markEligible, meta }) => ({
    ...nodeFact(node, `had its drain cancelled${markEligible ? ', and is eligible again' : ''}${noted(meta)}`),
    decides: [drainSubject(node.id), rowSubject('nodes', node.id)],
  })),

  DrainCompleted: ofNode((node) => nodeFact(node, 'has finished draining')),

  DrainOperationStarted: ofRow(
    'drainOperations',
    ({ operationId }) => operationId,
    (operation, { selection, maxNodes, spec, meta }, scene) => ({
      summary:
        `Drain ${shortId(operation.id)} of ${selection} started: ${counted(operation.nodes.length, 'node')}, ` +
        `${maxNodes} at a time, ${terms(spec)}${noted(meta)}`,
      about: nodesAndPools(scene, operation),
      decides: [rowSubject('drainOperations', operation.id)],
    }),
  ),

  DrainOperationEnded: ofRow(
    'drainOperations',
    ({ operationId }) => operationId,
    (operation, { status }, scene) => ({
      summary: `Drain ${shortId(operation.id)} of ${operation.selection} ${status === 'complete' ? 'is complete' : 'was cancelled'}`,
      about: nodesAndPools(scene, operation),
    }),
  ),

  RebalanceStarted: ({ pool, moves }) => ({
    summary: `A rebalance of pool ${pool} started, with ${counted(moves.length, 'move')}`,
    about: [rowSubject('pools', pool), ...new Set(moves.map((move) => rowSubject('jobs', jobKey(move))))],
    decides: moves.map(({ allocId }) => moveSubject(allocId)),
  }),

  RebalanceEnded: ofRow(
    'rebalances',
    ({ rebalanceId }) => rebalanceId,
    ({ id, pool }, { status }) => ({
      summary: `The rebalance of pool ${pool} ${status === 'complete' ? 'is complete' : 'was cancelled'}`,
      about: [rowSubject('pools', pool)],
      decides: [rowSubject('rebalances', id)],
    }),
  ),
};
