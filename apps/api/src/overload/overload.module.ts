import { Module } from '@nestjs/common';
import { Admission } from './admission.js';

@Module({ providers: [Admission] })
export class OverloadModule {}
