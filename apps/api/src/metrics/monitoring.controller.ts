import { Controller, Get } from '@nestjs/common';
import { PROMETHEUS_CONTENT_TYPE } from '#libs/metrics';
import { Server } from '../cluster/server.js';
import { badRequest, Call, Incoming, quote } from '../http/index.js';
import { summaryShape } from './summary-shape.js';

@Controller()
export class MonitoringController {
  constructor(private readonly server: Server) {}

  @Get('health/live')
  live(): string {
    return 'ok\n';
  }

  @Get('health/ready')
  async ready(): Promise<string> {
    await this.server.assertReady();
    return 'ok\n';
  }

  @Get('v1/metrics')
  async metrics(@Incoming() call: Call): Promise<string> {
    const { metrics } = this.server;
    const format = call.query.text('format') || 'json';
    if (format === 'json') return call.json(summaryShape(await metrics.values(), new Date()));
    if (format !== 'prometheus')
      throw badRequest(`Unknown format ${quote(format)}. The formats are json and prometheus`);
    call.header('Content-Type', PROMETHEUS_CONTENT_TYPE);
    return metrics.text();
  }
}
