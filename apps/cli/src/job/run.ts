import type { RunFlags } from './flags.js';
import { JobClient } from './job-client.js';
import { loadJob } from './load.js';
import { monitor } from './monitor.js';
import { print, printWarnings } from './print.js';

interface Registered {
  /** Empty for a periodic or a parameterized job. */
  readonly EvalID: string;
  readonly Warnings?: string;
}

/** Returns the exit code. */
export async function runJob(path: string, flags: RunFlags): Promise<number> {
  const { job, submission } = await loadJob(path, flags);
  if (flags.output) {
    // The process exits next, and a pipe takes a large job in several turns.
    await new Promise((written) => process.stdout.write(`${JSON.stringify({ Job: job }, null, 4)}\n`, written));
    return 0;
  }
  const client = new JobClient(job, flags);
  const { EvalID, Warnings } = await client.put<Registered>('jobs', {
    Job: job,
    Submission: submission,
    EnforceIndex: flags.checkIndex !== undefined,
    JobModifyIndex: flags.checkIndex,
    PreserveCounts: flags.preserveCounts,
    PreserveResources: flags.preserveResources,
  });
  printWarnings(Warnings);
  if (EvalID && !flags.detach) return monitor(client, EvalID, flags.verbose);
  print('Job registration successful');
  if (EvalID) print(`Evaluation ID: ${EvalID}`);
  return 0;
}
