import { Controller, Get } from '@nestjs/common';
import { Server } from '../cluster/server.js';
import { Call, Incoming } from '../http/index.js';
import type { Wire } from '../wire/values.js';
import { openApiDocument } from './document.js';

@Controller()
export class OpenApiController {
  private document: Wire | undefined;

  constructor(private readonly server: Server) {}

  @Get(['v1/openapi.json', 'openapi.json'])
  describe(@Incoming() call: Call): string {
    return call.json((this.document ??= openApiDocument(this.server.version)));
  }
}
