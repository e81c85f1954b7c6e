import { Controller, Param, Put } from '@nestjs/common';
import { Writes } from '../access/index.js';
import { Call, Incoming } from '../http/index.js';
import type { Wire } from '../wire/values.js';
import { dispatchCommand } from './dispatch.js';

@Controller('v1/job/:id')
export class LaunchesController {
  constructor(private readonly writes: Writes) {}

  @Put('dispatch')
  async dispatch(@Incoming() call: Call, @Param('id') jobId: string): Promise<Wire> {
    const { createdId, evalId, jobModifyIndex, index } = await this.writes.send(call, dispatchCommand(call, jobId));
    return {
      DispatchedJobID: createdId,
      EvalID: evalId ?? '',
      EvalCreateIndex: evalId ? index : 0,
      JobCreateIndex: jobModifyIndex ?? index,
      Index: index,
    };
  }

  @Put('periodic/force')
  async force(@Incoming() call: Call, @Param('id') jobId: string): Promise<Wire> {
    const { evalId, index } = await this.writes.send(call, { type: 'ForceLaunch', namespace: call.namespace, jobId });
    return { EvalID: evalId, EvalCreateIndex: index, Index: index };
  }
}
