import { Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { AtGuard } from './at.guard.js';
import { EventStreams } from './event-streams.js';
import { HistoryController } from './history.controller.js';

@Module({ controllers: [HistoryController], providers: [EventStreams, { provide: APP_GUARD, useClass: AtGuard }] })
export class HistoryModule {}
