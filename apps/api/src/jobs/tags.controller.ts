import { Controller, Delete, Param, Put } from '@nestjs/common';
import { lenient } from '#libs/domain';
import { Writes } from '../access/index.js';
import { badRequest, Call, Incoming } from '../http/index.js';
import { note, text, whole } from '../wire/fields.js';
import { writeMeta, type Wire } from '../wire/values.js';
import { tagShape } from './shape.js';

const MAX_TAG_LENGTH = 128;

export const tagBody = lenient({ Version: whole.optional(), Description: note(text) });

@Controller('v1/job/:id/versions/:name/tag')
export class TagsController {
  constructor(private readonly writes: Writes) {}

  @Put()
  async apply(@Incoming() call: Call, @Param('id') jobId: string, @Param('name') name: string): Promise<Wire> {
    const { Version: version = null, Description: description } = call.optionalBody(tagBody);
    if (name === '' || name.length > MAX_TAG_LENGTH)
      throw badRequest(`A tag's name has 1 to ${MAX_TAG_LENGTH} characters`);
    const tag = { name, description };
    const { index } = await this.writes.send(call, {
      type: 'TagJobVersion',
      namespace: call.namespace,
      jobId,
      version,
      tag,
    });
    return { ...tagShape({ ...tag, timeMs: this.writes.state.position.timeMs }), ...writeMeta(index) };
  }

  @Delete()
  async unset(@Incoming() call: Call, @Param('id') jobId: string, @Param('name') name: string): Promise<Wire> {
    const { index } = await this.writes.send(call, { type: 'UntagJobVersion', namespace: call.namespace, jobId, name });
    return { Name: '', Description: '', TaggedTime: 0, ...writeMeta(index) };
  }
}
