import { Controller, Get, Inject, Param, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { FileEntry, OutcomeOf } from '#libs/client';
import { NodeCalls } from '../agents/node-calls.js';
import { badRequest, Incoming, type Call, type Query } from '../http/index.js';
import { nomadFile } from './file-shape.js';
import { fileBytes, fileFrames, type ReadFile } from './file-stream.js';
import { logPieces, parseLogRequest } from './log-stream.js';
import { parseOrigin, sendPieces } from './pieces.js';

/** A node lists 50,000 names at most, in 50 pages, but a task can add more as they are read. */
const MAX_PAGES = 100;

const pathOf = (query: Query): string => query.text('path') ?? '/';

/** The CLI sends -1 for no limit, and the SDK 0. */
function limitOf(query: Query): number {
  return query.text('limit') === '-1' ? Infinity : query.whole('limit') || Infinity;
}

/** A stopping API ends only what is followed. Any other answer would pass for whole. */
function endOf(call: Call, follow: boolean): AbortSignal {
  return follow ? call.dismissal() : call.abandoned();
}

/** An allocation's logs and files. */
@Controller('v1/client/fs')
export class FilesController {
  constructor(@Inject(NodeCalls) private readonly nodes: NodeCalls) {}

  @Get('logs/:id')
  async logs(@Param('id') id: string, @Incoming() call: Call, @Res() reply: FastifyReply): Promise<void> {
    const request = parseLogRequest(call.query);
    const { task, stream } = request;
    const alloc = await this.nodes.allocation(id, task);
    const pieces = logPieces(request, (from, wait) =>
      this.nodes.ask(alloc, { method: 'readLog', task, stream, from, wait }, 'log'),
    );
    await sendPieces(pieces, request.plain ? 'bytes' : 'frames', reply.raw, endOf(call, request.follow));
  }

  @Get('stat/:id')
  async stat(@Param('id') id: string, @Incoming() call: Call): Promise<string> {
    const alloc = await this.nodes.allocation(id);
    const { entry } = await this.nodes.ask(alloc, { method: 'statFile', path: pathOf(call.query) }, 'entry');
    return call.json(nomadFile(entry));
  }

  @Get('ls/:id')
  async list(@Param('id') id: string, @Incoming() call: Call): Promise<string> {
    const [alloc, path] = [await this.nodes.allocation(id), pathOf(call.query)];
    const pages: FileEntry[][] = [];
    for (let after: string | null = ''; after !== null;) {
      if (pages.length >= MAX_PAGES) throw badRequest('The directory grows faster than it can be listed');
      const page: OutcomeOf<'entries'> = await this.nodes.ask(alloc, { method: 'listFiles', path, after }, 'entries');
      pages.push(page.entries);
      after = page.next;
    }
    return call.json(pages.flat().map(nomadFile));
  }

  @Get(['cat/:id', 'readat/:id'])
  async read(@Param('id') id: string, @Incoming() call: Call, @Res() reply: FastifyReply): Promise<void> {
    const { query } = call;
    const pieces = fileBytes(await this.reader(id, query), query.whole('offset'), limitOf(query));
    await sendPieces(pieces, 'bytes', reply.raw, call.abandoned());
  }

  @Get('stream/:id')
  async stream(@Param('id') id: string, @Incoming() call: Call, @Res() reply: FastifyReply): Promise<void> {
    const { query } = call;
    const read = await this.reader(id, query);
    const follow = query.flag('follow', true);
    const pieces = fileFrames(read, pathOf(query), parseOrigin(query), follow);
    await sendPieces(pieces, 'frames', reply.raw, endOf(call, follow));
  }

  private async reader(allocId: string, query: Query): Promise<ReadFile> {
    const [alloc, path] = [await this.nodes.allocation(allocId), pathOf(query)];
    return (from, wait) => this.nodes.ask(alloc, { method: 'readFile', path, from, wait }, 'file');
  }
}
