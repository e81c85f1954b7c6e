import { Controller, Get, Put } from '@nestjs/common';
import { Call, Incoming, unsupported } from '../http/index.js';
import { Rotation } from './rotation.js';

@Controller('v1/operator/keyring')
export class KeyringController {
  constructor(private readonly rotation: Rotation) {}

  @Get('keys')
  async list(@Incoming() call: Call): Promise<string> {
    return call.json(await this.rotation.keys());
  }

  @Put('rotate')
  async rotate(@Incoming() call: Call): Promise<string> {
    if (Number(call.query.text('publish_time') ?? 0) !== 0) throw unsupported('rotating a key at a set time');
    return call.json(await this.rotation.rotate(call));
  }
}
