import { Controller, Delete, Param, Put } from '@nestjs/common';
import { defaultPoolOf, formatErrors, formatWarnings, mayMountVolumes, planJob } from '#libs/domain';
import { Writes, type Written } from '../access/index.js';
import { accepted, Call, denied, HttpError, Incoming } from '../http/index.js';
import { writeMeta, type Wire } from '../wire/values.js';
import { evaluateBody, planBody, revertBody, stabilityBody, validateBody } from './bodies.js';
import { planShape } from './plan-shape.js';
import { jobNameOf, parsedJob, registration, scaleCommand, stopCommand, validJob } from './requests.js';

const REGISTER_ATTEMPTS = 3;

function jobWritten({ evalId, jobModifyIndex, index }: Written, warnings: readonly string[] = []): Wire {
  return {
    EvalID: evalId ?? '',
    EvalCreateIndex: evalId ? index : 0,
    JobModifyIndex: jobModifyIndex ?? index,
    Warnings: formatWarnings(warnings),
    ...writeMeta(index),
  };
}

@Controller('v1')
export class JobWritesController {
  constructor(private readonly writes: Writes) {}

  @Put('validate/job')
  validate(@Incoming() call: Call): Wire {
    const parsed = parsedJob(this.writes, call, call.body(validateBody));
    if (parsed.ok && !call.acl.namespace(parsed.spec.Namespace, 'read-job', 'submit-job', 'register-job'))
      throw denied();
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
      const job = validJob(this.writes, call, body, jobId);
      const { acl } = call;
      if (!acl.namespace(job.spec.Namespace, 'submit-job', 'plan-job') || !mayMountVolumes(acl, job.spec))
        throw denied();
      const plan = accepted(planJob(state, job.spec, inputs));
      const preempted = plan.preempted.filter(({ namespace }) => acl.namespace(namespace, 'read-job'));
      return { ...planShape({ ...plan, preempted }, job, body.Diff), Index: state.position.index };
    });
  }

  @Put(['jobs', 'job/:id'])
  async register(@Incoming() call: Call, @Param('id') jobId?: string): Promise<Wire> {
    const { writes } = this;
    for (let attempt = 1; ; attempt++) {
      const { command, warnings } = registration(writes, call, jobId);
      const { Namespace } = command.job.spec;
      const defaultPool = defaultPoolOf(writes.state, Namespace);
      try {
        return jobWritten(await writes.send(call, { ...command, defaultPool }), warnings);
      } catch (error) {
        // It was just changed through another API instance, and the refusal has brought this one up to date.
        const wasOutdated = error instanceof HttpError && defaultPool !== defaultPoolOf(writes.state, Namespace);
        if (!wasOutdated || attempt === REGISTER_ATTEMPTS) throw error;
      }
    }
  }

  @Delete('job/:id')
  async stop(@Incoming() call: Call, @Param('id') jobId: string): Promise<Wire> {
    const written = await this.writes.send(call, stopCommand(call, jobId));
    return { ...jobWritten(written), VolumeEvalID: '', VolumeEvalIndex: 0 };
  }

  @Put('job/:id/scale')
  async scale(@Incoming() call: Call, @Param('id') jobId: string): Promise<Wire> {
    return jobWritten(await this.writes.send(call, scaleCommand(call, jobId)));
  }

  @Put('job/:id/revert')
  async revert(@Incoming() call: Call, @Param('id') jobId: string): Promise<Wire> {
    const body = call.body(revertBody);
    const versions = { version: body.JobVersion, enforcePriorVersion: body.EnforcePriorVersion ?? null };
    return jobWritten(
      await this.writes.send(call, { type: 'RevertJob', ...jobNameOf(call, body, jobId), ...versions }),
    );
  }

  @Put('job/:id/stable')
  async setStability(@Incoming() call: Call, @Param('id') jobId: string): Promise<Wire> {
    const body = call.body(stabilityBody);
    const stability = { version: body.JobVersion, stable: body.Stable };
    const { index } = await this.writes.send(call, {
      type: 'SetJobStability',
      ...jobNameOf(call, body, jobId),
      ...stability,
    });
    return { Index: index };
  }

  @Put('job/:id/evaluate')
  async evaluate(@Incoming() call: Call, @Param('id') jobId: string): Promise<Wire> {
    const body = call.optionalBody(evaluateBody);
    const forceReschedule = body.EvalOptions?.ForceReschedule ?? false;
    return jobWritten(
      await this.writes.send(call, { type: 'EvaluateJob', ...jobNameOf(call, body, jobId), forceReschedule }),
    );
  }
}
