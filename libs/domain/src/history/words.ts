import { allocationName, type Allocation } from '../allocation/model.js';
import type { JobName } from '../job/model.js';
import type { Node } from '../node/model.js';

/** A summary quotes this much of a user's text. The log keeps all of it. */
const MAX_QUOTED_LENGTH = 1024;

/** As the `nomad` CLI prints ids. */
export function shortId(id: string): string {
  return id.slice(0, 8);
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** A user's or a task's own words, to end a sentence with. */
export function saying(text: string | undefined): string {
  if (!text) return '';
  return `: ${text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH)}...` : text}`;
}

export function theAllocation(alloc: Allocation): string {
  return `Allocation ${shortId(alloc.id)} (${allocationName(alloc)})`;
}

export function theJob({ jobId }: JobName): string {
  return `Job ${jobId}`;
}

export function theNode({ name }: Node): string {
  return `Node ${name}`;
}
