import { Controller, Get, Inject, Param } from '@nestjs/common';
import { NO_ALLOCATION } from '#libs/client';
import { NodeCalls } from '../agents/node-calls.js';
import { HttpError, Incoming, type Call } from '../http/index.js';
import { nomadAllocationUsage, nomadHostUsage } from './usage-shape.js';

/** The CLI asks for usage unbidden, so a node that is away is no failure of the API's. */
function absent(error: unknown): never {
  throw error instanceof HttpError && error.status === 503 ? new HttpError(404, error.message) : error;
}

@Controller('v1/client')
export class UsageController {
  constructor(@Inject(NodeCalls) private readonly nodes: NodeCalls) {}

  @Get('stats')
  async ofHost(@Incoming() call: Call): Promise<string> {
    const node = await this.nodes.node(call.query.text('node_id'));
    const callee = { id: NO_ALLOCATION, nodeId: node.id };
    const usage = await this.nodes.ask(callee, { method: 'hostUsage' }, 'host-usage').catch(absent);
    return call.json(nomadHostUsage(node, usage, Date.now()));
  }

  @Get('allocation/:id/stats')
  async ofAllocation(@Param('id') id: string, @Incoming() call: Call): Promise<string> {
    const alloc = await this.nodes.allocation(id);
    const node = await this.nodes.node(alloc.nodeId);
    const { tasks } = await this.nodes.ask(alloc, { method: 'taskUsage' }, 'task-usage').catch(absent);
    return call.json(nomadAllocationUsage(node, tasks, Date.now()));
  }
}
