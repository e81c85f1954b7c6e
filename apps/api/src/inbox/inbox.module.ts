import { Module } from '@nestjs/common';
import { Clerk } from './clerk.js';
import { InboxController } from './inbox.controller.js';
import { TopicReader } from './topic-reader.js';

@Module({ controllers: [InboxController], providers: [Clerk, TopicReader] })
export class InboxModule {}
