import { Controller, Get, Inject, Put, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { RegionLog } from '#libs/log';
import { Call, HttpError, Incoming, regionsPassed } from '../http/index.js';
import { REGION_LOG } from '../options.js';
import { LOG_ID_HEADER } from '../regions/index.js';
import { asyncApiDocument } from './asyncapi.js';
import { Clerk } from './clerk.js';
import { binaryAttributes, readMessage, type Garbage, type Message } from './cloud-event.js';
import { receiptEvent, type Verdict } from './receipt.js';

/** The HTTP binding percent-encodes attributes. Producers often do not, so a lone `%` stays as it is. */
function decoded(header: unknown): string {
  const text = Buffer.from(String(header), 'latin1').toString();
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function messageOf({ asSent: { body = Buffer.alloc(0), headers } }: Call): Message | Garbage {
  return readMessage(body, binaryAttributes(Object.entries(headers).map(([name, value]) => [name, decoded(value)])));
}

@Controller('v1')
export class InboxController {
  constructor(
    @Inject(REGION_LOG) private readonly log: RegionLog,
    private readonly clerk: Clerk,
  ) {}

  @Get('asyncapi.json')
  describe(@Incoming() call: Call): string {
    return call.json(asyncApiDocument());
  }

  /** The receipt is the answer, so a refusal is a 200 too. */
  @Put('inbox')
  async receive(@Incoming() call: Call, @Res({ passthrough: true }) reply: FastifyReply): Promise<string> {
    const message = messageOf(call);
    if (!message.identity && !message.hasSpecVersion) void reply.status(400);
    const verdict = message.identity ? await this.verdictOn(message, call) : { index: 0, error: message.error };
    call.header('X-Nomad-Index', Math.max(verdict.index, 1));
    call.header(LOG_ID_HEADER, this.log.state.position.logId ?? '');
    return call.json(receiptEvent(this.log.region, message, verdict));
  }

  private async verdictOn(message: Message, call: Call): Promise<Verdict> {
    const { clerk } = this;
    await this.log.caughtUp();
    const first = clerk.recall(message.identity);
    if (first) return first;
    const step = await clerk.prepare(message, {
      settle: () => Promise.resolve(),
      via: regionsPassed(call.asSent.headers),
      signal: call.abandoned(),
      canRetry: true,
      call,
    });
    if ('verdict' in step) {
      await clerk.takePulses([step]);
      return step.verdict;
    }
    const { result } = await clerk.send(message.identity, step, null, call);
    const verdict = clerk.recall(message.identity);
    if (verdict) return verdict;
    throw new HttpError(503, `${result.ok ? 'The writer kept no receipt.' : result.message} Send the message again.`);
  }
}
