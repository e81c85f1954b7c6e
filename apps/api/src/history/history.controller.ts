import { Controller, Get, Param, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Reads, type Json } from '../access/index.js';
import { Call, Incoming } from '../http/index.js';
import { readAvailability } from './availability.js';
import { episodeOf } from './episode.js';
import { EventStreams } from './event-streams.js';
import { listHistory, readWhy } from './queries.js';
import { selectorOf } from './selector.js';
import { Subscription } from './subscription.js';

@Controller('v1')
export class HistoryController {
  constructor(
    private readonly reads: Reads,
    private readonly streams: EventStreams,
  ) {}

  @Get('history')
  list(@Incoming() call: Call): Promise<Json> {
    return this.reads.history(call, (history) => listHistory(history, call, selectorOf(call)));
  }

  @Get('allocation/:id/why')
  why(@Incoming() call: Call, @Param('id') id: string): Promise<Json> {
    return this.reads.history(call, (history) => readWhy(history, call, id));
  }

  @Get('availability')
  availability(@Incoming() call: Call): Promise<Json> {
    const findEpisode = episodeOf(call);
    return this.reads.history(call, async (history) => readAvailability(history, await findEpisode(history)));
  }

  @Get('event/stream')
  stream(@Incoming() call: Call, @Res() reply: FastifyReply): Promise<void> {
    return this.streams.serve(new Subscription(call), reply.raw, call.dismissal());
  }
}
