import { Controller, Get, Inject, Put } from '@nestjs/common';
import { z } from 'zod';
import { NO_ALLOCATION, type OutcomeOf } from '#libs/client';
import { effectiveMeta, lenient, metaChangesSchema, type MetaChanges } from '#libs/domain';
import { Writes } from '../access/index.js';
import { NodeCalls } from '../agents/node-calls.js';
import { badRequest, HttpError, Incoming, type Call } from '../http/index.js';
import type { Wire } from '../wire/values.js';

/** Each that fails was overtaken by another write to the node, which mostly has this change in it too. */
const MAX_RECORDING_ATTEMPTS = 20;

export const metaBody = lenient({ NodeID: z.string().optional(), Meta: metaChangesSchema.optional() });

function nomadMeta({ fixed, dynamic }: OutcomeOf<'meta'>): Wire {
  return { Meta: effectiveMeta(fixed, dynamic), Dynamic: dynamic, Static: fixed };
}

/** A node's agent keeps its meta. The log follows, and every registration brings it up to date again. */
@Controller('v1/client/metadata')
export class MetaController {
  constructor(
    @Inject(NodeCalls) private readonly nodes: NodeCalls,
    @Inject(Writes) private readonly writes: Writes,
  ) {}

  @Get()
  async read(@Incoming() call: Call): Promise<string> {
    const { id } = await this.nodes.node(call.query.text('node_id'));
    return call.json(nomadMeta(await this.ask(id, {})));
  }

  @Put()
  async apply(@Incoming() call: Call): Promise<string> {
    const { NodeID, Meta = {} } = call.body(metaBody);
    if (Object.keys(Meta).length === 0) throw badRequest('Meta must set or unset at least one key');
    let node = await this.nodes.node(NodeID || call.query.text('node_id'));
    for (let attempt = 1; ; attempt++) {
      const { id: nodeId, modifyIndex } = node;
      const kept = await this.ask(nodeId, attempt === 1 ? Meta : {});
      const meta = effectiveMeta(kept.fixed, kept.dynamic);
      try {
        await this.writes.send(call, { type: 'SetNodeMeta', nodeId, meta, modifyIndex });
        return call.json(nomadMeta(kept));
      } catch (error) {
        if (!(error instanceof HttpError && error.status === 409) || attempt === MAX_RECORDING_ATTEMPTS) throw error;
      }
      node = await this.nodes.node(nodeId);
    }
  }

  private ask(nodeId: string, changes: MetaChanges): Promise<OutcomeOf<'meta'>> {
    return this.nodes.ask({ id: NO_ALLOCATION, nodeId }, { method: 'meta', changes }, 'meta');
  }
}
