import { Controller, Delete, Get, Param, Put, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { variableKey, type Variable } from '#libs/domain';
import { each, readPage, Reads, type Json } from '../access/index.js';
import { Call, found, Incoming } from '../http/index.js';
import { variableNameOf } from './bodies.js';
import { Keyring } from './keyring.js';
import { variableShape } from './shape.js';
import { VariableWrites, type Outcome } from './variable-writes.js';

function answer(call: Call, reply: FastifyReply, outcome: Outcome): void {
  void reply.status(outcome.status).send(outcome.status === 204 ? undefined : call.json(outcome.body));
}

/** A lock's id is what lets one write in its holder's place. */
function shown({ acl }: Call, row: Variable): Variable {
  return acl.isManagement ? row : { ...row, lock: null };
}

@Controller('v1')
export class VariablesController {
  constructor(
    private readonly reads: Reads,
    private readonly writes: VariableWrites,
    private readonly keyring: Keyring,
  ) {}

  @Get('vars')
  list(@Incoming() call: Call): Promise<Json> {
    this.keyring.requireKey();
    const present = each<'variables'>(({ row }) => variableShape(shown(call, row)));
    const selection = { table: 'variables', namespace: call.listedNamespace } as const;
    // A lock lapses without a commit.
    return this.reads.stored(call, (reader) => readPage(reader, call.query, selection, present), { keep: false });
  }

  @Get('var/*')
  get(@Incoming() call: Call, @Param('*') path: string): Promise<Json> {
    this.keyring.requireKey();
    const key = variableKey(variableNameOf(call, path));
    return this.reads.stored(
      call,
      async (reader) => {
        const { row } = found(await reader.get('variables', key), 'variable');
        return variableShape(shown(call, row), this.keyring.open(row));
      },
      { keep: false },
    );
  }

  @Put('var/*')
  async put(@Incoming() call: Call, @Param('*') path: string, @Res() reply: FastifyReply): Promise<void> {
    answer(call, reply, await this.writes.put(call, path));
  }

  @Delete('var/*')
  async remove(@Incoming() call: Call, @Param('*') path: string, @Res() reply: FastifyReply): Promise<void> {
    answer(call, reply, await this.writes.remove(call, path));
  }
}
