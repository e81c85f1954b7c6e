import type { RemoteFlags } from '../remote/flags.js';

export interface JobFlags extends RemoteFlags {
  readonly namespace?: string;
  readonly var?: readonly string[];
  readonly varFile?: readonly string[];
  readonly hcl2Strict: boolean;
  readonly verbose?: boolean;
}

export interface RunFlags extends JobFlags {
  readonly output?: boolean;
  readonly detach?: boolean;
  readonly checkIndex?: number;
  readonly preserveCounts?: boolean;
  readonly preserveResources?: boolean;
}
