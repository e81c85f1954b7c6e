import { Controller, Get, Inject, Param, Put, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import type { CheckStatus } from '#libs/client';
import { allocationName, lenient, type Allocation } from '#libs/domain';
import { NodeCalls } from '../agents/node-calls.js';
import { badRequest, Incoming, type Call } from '../http/index.js';
import { ExecBridge } from './exec-bridge.js';
import { parseExecRequest } from './exec-frames.js';
import { ExecSockets } from './exec-sockets.js';

export const restartBody = lenient({ TaskName: z.string().optional(), AllTasks: z.boolean().optional() });
export const signalBody = lenient({ Task: z.string().optional(), Signal: z.string().optional() });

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

/** What a node does to an allocation's tasks, and knows of their checks. */
@Controller('v1/client')
export class TasksController {
  private readonly execs = new ExecSockets();

  constructor(@Inject(NodeCalls) private readonly nodes: NodeCalls) {}

  @Get('allocation/:id/exec')
  async exec(@Param('id') id: string, @Incoming() call: Call, @Res() reply: FastifyReply): Promise<void> {
    const request = parseExecRequest(call.query);
    // Whoever has yet to show a token is not told which tasks there are. The node checks the name too.
    const alloc = await this.nodes.allocation(id, request.greets && call.pass ? null : request.task);
    this.execs.accept(reply, (socket) => new ExecBridge(socket, this.nodes, alloc, call.pass).run(request));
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
