import { Controller, Get, Inject, Put } from '@nestjs/common';
import type { RegionLog } from '#libs/log';
import { Writes } from '../access/index.js';
import { Call, Incoming } from '../http/index.js';
import { REGION_LOG } from '../options.js';
import { describeSchema } from './describe.js';
import { upgrade } from './upgrade.js';

@Controller('v1/operator/schema')
export class SchemaController {
  constructor(
    @Inject(REGION_LOG) private readonly log: RegionLog,
    private readonly writes: Writes,
  ) {}

  @Get()
  async read(@Incoming() call: Call): Promise<string> {
    await this.writes.inspect(call, () => undefined);
    return call.json(await describeSchema(this.log));
  }

  @Put('upgrade')
  async upgrade(@Incoming() call: Call): Promise<string> {
    const Away = await upgrade(this.log, (command) => this.writes.send(call, command), call.abandoned());
    await this.writes.inspect(call, () => undefined);
    return call.json({ ...(await describeSchema(this.log)), Away });
  }
}
