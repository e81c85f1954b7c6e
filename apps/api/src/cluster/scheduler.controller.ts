import { Controller, Get, Put } from '@nestjs/common';
import { z } from 'zod';
import { lenient, schedulerOf, type Scheduler, type SchedulerSettings } from '#libs/domain';
import { Reads, Writes, type Json } from '../access/index.js';
import { Call, HttpError, Incoming } from '../http/index.js';
import { flag, notSupported } from '../wire/fields.js';
import { indexesOf, readMeta, type Wire } from '../wire/values.js';

export const configurationBody = lenient({
  SchedulerAlgorithm: z.enum(['', 'binpack', 'spread']).default(''),
  MemoryOversubscriptionEnabled: flag,
  RejectJobRegistration: flag,
  PauseEvalBroker: notSupported('pausing the scheduler'),
  PreemptionConfig: lenient({
    ServiceSchedulerEnabled: flag,
    BatchSchedulerEnabled: flag,
    SystemSchedulerEnabled: flag,
    SysBatchSchedulerEnabled: flag,
  }).optional(),
});

function settingsOf({ PreemptionConfig: preemption, ...body }: z.output<typeof configurationBody>): SchedulerSettings {
  return {
    algorithm: body.SchedulerAlgorithm || 'binpack',
    memoryOversubscription: body.MemoryOversubscriptionEnabled,
    rejectJobs: body.RejectJobRegistration,
    preemption: {
      service: preemption?.ServiceSchedulerEnabled ?? false,
      batch: preemption?.BatchSchedulerEnabled ?? false,
      system: preemption?.SystemSchedulerEnabled ?? false,
      sysbatch: preemption?.SysBatchSchedulerEnabled ?? false,
    },
  };
}

function schedulerShape({ preemption, ...scheduler }: Scheduler): Wire {
  return {
    SchedulerAlgorithm: scheduler.algorithm,
    MemoryOversubscriptionEnabled: scheduler.memoryOversubscription,
    RejectJobRegistration: scheduler.rejectJobs,
    PauseEvalBroker: false,
    PreemptionConfig: {
      ServiceSchedulerEnabled: preemption.service,
      BatchSchedulerEnabled: preemption.batch,
      SystemSchedulerEnabled: preemption.system,
      SysBatchSchedulerEnabled: preemption.sysbatch,
    },
    ...indexesOf(scheduler),
  };
}

@Controller('v1/operator/scheduler/configuration')
export class SchedulerController {
  constructor(
    private readonly reads: Reads,
    private readonly writes: Writes,
  ) {}

  @Get()
  read(@Incoming() call: Call): Promise<Json> {
    return this.reads.live(call, (state) => ({
      SchedulerConfig: schedulerShape(schedulerOf(state)),
      ...readMeta(state.position.index),
    }));
  }

  /** Nomad's clients expect a lost check-and-set to be an answer, not an error. */
  @Put()
  async write(@Incoming() call: Call): Promise<Wire> {
    const settings = settingsOf(call.body(configurationBody));
    const enforceIndex = call.query.whole('cas') ?? null;
    try {
      const { index } = await this.writes.send(call, { type: 'ConfigureScheduler', settings, enforceIndex });
      return { Updated: true, Index: index };
    } catch (error) {
      if (error instanceof HttpError && error.status === 409) return { Updated: false };
      throw error;
    }
  }
}
