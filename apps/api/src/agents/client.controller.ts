import { Controller, Get, Inject, Param, Put, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import type { CheckStatus } from '#libs/client';
import { allocationName, lenient, type Allocation } from '#libs/domain';
import { badRequest, Incoming, type Call } from '../http/index.js';
import { parseLogRequest, streamLog } from './log-stream.js';
import { NodeCalls } from './node-calls.js';

const restartBody = lenient({ TaskName: z.string().optional(), AllTasks: z.boolean().optional() });
const signalBody = lenient({ Task: z.string().optional(), Signal: z.string().optional() });

function nomadCheck(alloc: Allocation, check: CheckStatus): object {
  return {
    ID: check.id,
    Check: check.name,
    Group: allocationName(alloc),
    Task: check.task ?? undefined,
    Service: check.service,
    Mode: check.decidesHealth ? 'healthiness' : 'readiness',
    Status: check.status,
    StatusCode: check.statusCode ?? undefined,
    Output: check.output,
    Timestamp: Math.floor(check.timeMs / 1000),
  };
}

/** The routes that an allocation's node answers. */
@Controller('v1/client')
export class ClientController {
  constructor(@Inject(NodeCalls) private readonly nodes: NodeCalls) {}

  @Get('fs/logs/:id')
  async logs(@Param('id') id: string, @Incoming() call: Call, @Res() reply: FastifyReply): Promise<void> {
    const request = parseLogRequest(call.query);
    const { task, stream } = request;
    const alloc = await this.nodes.allocation(id, task);
    await streamLog(
      request,
      (from, wait) => this.nodes.ask(alloc, { method: 'readLog', task, stream, from, wait }, 'log'),
      reply.raw,
      call.abandoned(),
    );
  }

  @Put('allocation/:id/restart')
  async restart(@Param('id') id: string, @Incoming() call: Call): Promise<string> {
    const { TaskName, AllTasks } = call.optionalBody(restartBody);
    if (TaskName && AllTasks) throw badRequest('Give TaskName or AllTasks, not both');
    const task = TaskName || null;
    const alloc = await this.nodes.allocation(id, task);
    await this.nodes.ask(alloc, { method: 'restart', task, allTasks: AllTasks ?? false }, 'done');
    return call.json({});
  }

  @Put('allocation/:id/signal')
  async signal(@Param('id') id: string, @Incoming() call: Call): Promise<string> {
    const { Task, Signal } = call.body(signalBody);
    // SIGKILL is Nomad's default too.
    const [task, signal] = [Task || null, Signal || 'SIGKILL'];
    await this.nodes.ask(await this.nodes.allocation(id, task), { method: 'signal', task, signal }, 'done');
    return call.json({});
  }

  @Get('allocation/:id/checks')
  async checks(@Param('id') id: string, @Incoming() call: Call): Promise<string> {
    const alloc = await this.nodes.allocation(id);
    const { checks } = await this.nodes.ask(alloc, { method: 'checks' }, 'checks');
    return call.json(Object.fromEntries(checks.map((check) => [check.id, nomadCheck(alloc, check)])));
  }
}
