import { Controller, Inject } from '@nestjs/common';
import { EventPattern, Payload } from '@nestjs/microservices';
import type { Followed } from '#libs/log';
import { ProvisionerService } from './provisioner.service.js';

@Controller()
export class ProvisionerController {
  constructor(@Inject(ProvisionerService) private readonly provisioner: ProvisionerService) {}

  @EventPattern('records')
  records(@Payload() _records: Followed[]): void {
    this.provisioner.wake();
  }
}
