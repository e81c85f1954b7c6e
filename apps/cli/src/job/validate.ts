import type { JobFlags } from './flags.js';
import { JobClient } from './job-client.js';
import { loadJob } from './load.js';
import { print, printWarnings } from './print.js';

interface Verdict {
  readonly Error?: string;
  readonly Warnings?: string;
}

/** Throws if the file or the server finds fault. */
export async function validateJob(path: string, flags: JobFlags): Promise<void> {
  const { job } = await loadJob(path, flags);
  const verdict = await new JobClient(job, flags).put<Verdict>('validate/job', { Job: job });
  if (verdict.Error) throw new Error(`The job is not valid: ${verdict.Error.trimEnd()}`);
  printWarnings(verdict.Warnings);
  print('Job validation successful');
}
