import { Controller, Inject } from '@nestjs/common';
import { EventPattern, Payload } from '@nestjs/microservices';
import type { Current, Request, Signal } from '#libs/domain';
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
  records(): void {
    this.reconciler.onRecords();
  }
}
