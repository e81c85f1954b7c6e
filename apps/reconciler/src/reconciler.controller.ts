import { Controller, Inject } from '@nestjs/common';
import { EventPattern, Payload } from '@nestjs/microservices';
import type { Current, Request, Signal } from '#libs/domain';
import type { Followed } from '#libs/log';
import { ReconcilerService } from './reconciler.service.js';

@Controller()
export class ReconcilerController {
  constructor(@Inject(ReconcilerService) private readonly reconciler: ReconcilerService) {}

  @EventPattern('commands')
  commands(@Payload() requests: Current<Request>[]): void {
    this.reconciler.onRequests(requests);
  }

  @EventPattern('signals')
  signals(@Payload() signals: Signal[]): void {
    this.reconciler.onSignals(signals);
  }

  @EventPattern('records')
  records(@Payload() _records: Followed[]): void {
    this.reconciler.onRecords();
  }
}
