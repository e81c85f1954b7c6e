import { Controller, Get, Param, Put } from '@nestjs/common';
import { jobKey, lenient, type Command } from '#libs/domain';
import { each, readPage, Reads, Writes, type Json } from '../access/index.js';
import { listAllocations } from '../allocations/queries.js';
import { badRequest, Call, found, Incoming } from '../http/index.js';
import { checkSame, flag, names, text } from '../wire/fields.js';
import type { Wire } from '../wire/values.js';
import { failCommand, promoteCommand } from './requests.js';
import { deploymentShape } from './shape.js';

export const pauseBody = lenient({ DeploymentID: text, Pause: flag });
export const healthBody = lenient({ DeploymentID: text, HealthyAllocationIDs: names, UnhealthyAllocationIDs: names });

@Controller('v1')
export class DeploymentsController {
  constructor(
    private readonly reads: Reads,
    private readonly writes: Writes,
  ) {}

  @Get('deployments')
  list(@Incoming() call: Call): Promise<Json> {
    return this.reads.stored(call, (reader) =>
      readPage(reader, call.query, { table: 'deployments', namespace: call.listedNamespace }, each(deploymentShape)),
    );
  }

  @Get('deployment/:id')
  get(@Incoming() call: Call, @Param('id') id: string): Promise<Json> {
    return this.reads.polled(call, async (reader) =>
      deploymentShape(found(await reader.get('deployments', id), 'deployment')),
    );
  }

  @Get('deployment/allocations/:id')
  allocations(@Incoming() call: Call, @Param('id') id: string): Promise<Json> {
    return this.reads.stored(call, async (reader) => {
      const deployment = await reader.get('deployments', id);
      if (!deployment) return [];
      return listAllocations(reader, call.query, {
        scope: ['job', jobKey(deployment.row)],
        keep: ({ deploymentId }) => deploymentId === id,
      });
    });
  }

  @Put('deployment/promote/:id')
  promote(@Incoming() call: Call, @Param('id') deploymentId: string): Promise<Wire> {
    return this.update(call, promoteCommand(call, deploymentId));
  }

  @Put('deployment/fail/:id')
  fail(@Incoming() call: Call, @Param('id') deploymentId: string): Promise<Wire> {
    return this.update(call, failCommand(call, deploymentId));
  }

  @Put('deployment/pause/:id')
  pause(@Incoming() call: Call, @Param('id') deploymentId: string): Promise<Wire> {
    const body = call.body(pauseBody);
    checkSame('DeploymentID', body.DeploymentID, deploymentId);
    return this.update(call, { type: 'PauseDeployment', deploymentId, paused: body.Pause });
  }

  @Put('deployment/allocation-health/:id')
  judge(@Incoming() call: Call, @Param('id') deploymentId: string): Promise<Wire> {
    const body = call.body(healthBody);
    const { HealthyAllocationIDs: healthyIds, UnhealthyAllocationIDs: unhealthyIds } = body;
    if (healthyIds.length + unhealthyIds.length === 0) {
      throw badRequest('Name at least one allocation in HealthyAllocationIDs or UnhealthyAllocationIDs');
    }
    checkSame('DeploymentID', body.DeploymentID, deploymentId);
    return this.update(call, { type: 'JudgeAllocations', deploymentId, healthyIds, unhealthyIds });
  }

  private async update(call: Call, command: Command): Promise<Wire> {
    const { evalId, revertedJobVersion, index } = await this.writes.send(call, command);
    return {
      EvalID: evalId ?? '',
      EvalCreateIndex: evalId ? index : 0,
      DeploymentModifyIndex: index,
      RevertedJobVersion: revertedJobVersion ?? null,
      Index: index,
    };
  }
}
