import type { Call, Outcome } from '#libs/client';
import type { Allocation } from '#libs/domain';
import type { ApiOptions } from '../../options.js';

/** Who asks a question, and what there is to answer it with. */
export interface Asking {
  /** It is on the node that asks. */
  readonly alloc: Allocation;
  readonly options: ApiOptions;
  /** Aborts when the question is withdrawn, or the node's connection closes. */
  readonly signal: AbortSignal;
  /** Puts a call to the node of any allocation. */
  callNode(alloc: Pick<Allocation, 'id' | 'nodeId'>, call: Call): Promise<Outcome>;
}
