import { Controller, Delete, Param, Put } from '@nestjs/common';
import {
  defaultPoolOf,
  formatErrors,
  formatWarnings,
  JOB_VERSION,
  parseJob,
  planJob,
  type JobName,
  type JobSpec,
} from '#libs/domain';
import { Writes, type Written } from '../access/index.js';
import { accepted, badRequest, Call, Incoming, unsupported } from '../http/index.js';
import { checkSame } from '../wire/fields.js';
import type { Wire } from '../wire/values.js';
import { evaluateBody, planBody, registerBody, revertBody, scaleBody, stabilityBody, validateBody } from './bodies.js';
import { planShape } from './plan-shape.js';

interface Addressed {
  readonly Namespace: string;
}

/** The request has been brought to its region already, and what it said of that wins over what the job says. */
function withoutRegion(job: unknown): unknown {
  if (typeof job !== 'object' || job === null || Array.isArray(job)) return job;
  const isRegion = ([key, value]: [string, unknown]): boolean =>
    key.toLowerCase() === 'region' && typeof value === 'string';
  return Object.fromEntries(Object.entries(job).filter((entry) => !isRegion(entry)));
}

function jobWritten({ evalId, jobModifyIndex, index }: Written, warnings: readonly string[] = []): Wire {
  return {
    EvalID: evalId ?? '',
    EvalCreateIndex: evalId ? index : 0,
    JobModifyIndex: jobModifyIndex ?? index,
    Warnings: formatWarnings(warnings),
    Index: index,
  };
}

@Controller('v1')
export class JobWritesController {
  constructor(private readonly writes: Writes) {}

  @Put('validate/job')
  validate(@Incoming() call: Call): Wire {
    const parsed = this.parse(call, call.body(validateBody));
    return {
      DriverConfigValidated: true,
      ValidationErrors: parsed.ok ? null : parsed.errors,
      Error: parsed.ok ? '' : formatErrors(parsed.errors),
      Warnings: parsed.ok ? formatWarnings(parsed.warnings) : '',
    };
  }

  @Put('job/:id/plan')
  plan(@Incoming() call: Call, @Param('id') jobId: string): Promise<Wire> {
    const body = call.body(planBody);
    return this.writes.inspect(call, (state, inputs) => {
      const job = this.validJob(call, body, jobId);
      return planShape(accepted(planJob(state, job.spec, inputs)), job, body.Diff);
    });
  }

  @Put(['jobs', 'job/:id'])
  async register(@Incoming() call: Call, @Param('id') jobId?: string): Promise<Wire> {
    const body = call.body(registerBody);
    // Its namespace's default pool may have just been set through another API instance.
    const { spec, warnings } = await this.writes.inspect(call, () => this.validJob(call, body, jobId));
    const { Submission: file } = body;
    const written = await this.writes.send(call, {
      type: 'RegisterJob',
      job: { v: JOB_VERSION, spec },
      submission: file?.Source
        ? { source: file.Source, format: file.Format, variableFlags: file.VariableFlags, variables: file.Variables }
        : null,
      enforceIndex: body.EnforceIndex ? body.JobModifyIndex : null,
      preserveCounts: body.PreserveCounts,
      preserveResources: body.PreserveResources,
    });
    return jobWritten(written, warnings);
  }

  @Delete('job/:id')
  async stop(@Incoming() call: Call, @Param('id') jobId: string): Promise<Wire> {
    const { query, namespace } = call;
    if (query.flag('global')) throw unsupported('stopping a job in every region (global)');
    if (query.whole('eval_priority'))
      throw unsupported("a priority for an evaluation other than its job's (eval_priority)");
    const options = { purge: query.flag('purge'), skipShutdownDelay: query.flag('no_shutdown_delay') };
    return jobWritten(await this.writes.send(call, { type: 'StopJob', namespace, jobId, ...options }));
  }

  @Put('job/:id/scale')
  async scale(@Incoming() call: Call, @Param('id') jobId: string): Promise<Wire> {
    const body = call.body(scaleBody);
    const { Job: JobID, Namespace, Group: group } = body.Target;
    const written = await this.writes.send(call, {
      type: 'ScaleJob',
      ...this.nameOf(call, { Namespace: body.Namespace || Namespace, JobID }, jobId),
      group,
      count: body.Count ?? null,
      message: body.Message,
      error: body.Error,
      meta: body.Meta,
      enforceIndex: body.JobModifyIndex || null,
    });
    return jobWritten(written);
  }

  @Put('job/:id/revert')
  async revert(@Incoming() call: Call, @Param('id') jobId: string): Promise<Wire> {
    const body = call.body(revertBody);
    const versions = { version: body.JobVersion, enforcePriorVersion: body.EnforcePriorVersion ?? null };
    return jobWritten(
      await this.writes.send(call, { type: 'RevertJob', ...this.nameOf(call, body, jobId), ...versions }),
    );
  }

  @Put('job/:id/stable')
  async setStability(@Incoming() call: Call, @Param('id') jobId: string): Promise<Wire> {
    const body = call.body(stabilityBody);
    const stability = { version: body.JobVersion, stable: body.Stable };
    const { index } = await this.writes.send(call, {
      type: 'SetJobStability',
      ...this.nameOf(call, body, jobId),
      ...stability,
    });
    return { Index: index };
  }

  @Put('job/:id/evaluate')
  async evaluate(@Incoming() call: Call, @Param('id') jobId: string): Promise<Wire> {
    const body = call.optionalBody(evaluateBody);
    const forceReschedule = body.EvalOptions?.ForceReschedule ?? false;
    return jobWritten(
      await this.writes.send(call, { type: 'EvaluateJob', ...this.nameOf(call, body, jobId), forceReschedule }),
    );
  }

  /** The query's namespace wins over the body's. Empty if neither names one. */
  private namespaceOf(call: Call, body: Addressed): string {
    return call.query.text('namespace') ? call.namespace : body.Namespace;
  }

  private nameOf(call: Call, body: Addressed & { JobID: string }, jobId: string): JobName {
    checkSame('The job ID', body.JobID, jobId);
    return { namespace: this.namespaceOf(call, body) || call.namespace, jobId };
  }

  private parse(call: Call, body: Addressed & { Job?: unknown }): ReturnType<typeof parseJob> {
    return parseJob(withoutRegion(body.Job), {
      region: this.writes.region,
      namespace: this.namespaceOf(call, body),
      defaultPoolOf: (namespace) => defaultPoolOf(this.writes.state, namespace),
    });
  }

  private validJob(
    call: Call,
    body: Addressed & { Job?: unknown },
    jobId?: string,
  ): { spec: JobSpec; warnings: string[] } {
    const parsed = this.parse(call, body);
    if (!parsed.ok) throw badRequest(formatErrors(parsed.errors));
    if (jobId !== undefined) checkSame('The job ID', parsed.spec.ID, jobId);
    return parsed;
  }
}
