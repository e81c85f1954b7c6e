import { Controller, Inject } from '@nestjs/common';
import { EventPattern, Payload } from '@nestjs/microservices';
import type { Followed } from '#libs/log';
import { DrainerService } from './drainer.service.js';

@Controller()
export class DrainerController {
  constructor(@Inject(DrainerService) private readonly drainer: DrainerService) {}

  @EventPattern('records')
  records(@Payload() records: Followed[]): void {
    this.drainer.onRecords(records);
  }
}
