import type { JobIdentity } from '../job/model.js';
import type { TableName } from '../state/state.js';

/** What history is filed under: a row, or a question whose latest answer a chain may need. */
export type Subject = string;

export function rowSubject(table: TableName, key: string): Subject {
  return `${table} ${key}`;
}

/** What a job was last asked to be. A later job of the same name has its own. */
export function wishSubject({ namespace, jobId, jobCreateIndex }: JobIdentity): Subject {
  return `wish ${jobCreateIndex} ${namespace}/${jobId}`;
}

/** Why a node drains. */
export function drainSubject(nodeId: string): Subject {
  return `drain ${nodeId}`;
}

/** Why an allocation was marked to move. */
export function moveSubject(allocId: string): Subject {
  return `move ${allocId}`;
}

export const FLEET_SUBJECT: Subject = 'fleet';

/** Followed by the id of a node that has had this name. */
export function nodeNamePrefix(name: string): string {
  return `node-name ${JSON.stringify(name)} `;
}

/** Followed by the key of a job that has had this id, in any namespace. */
export function jobIdPrefix(jobId: string): string {
  return `job-id ${JSON.stringify(jobId)} `;
}
