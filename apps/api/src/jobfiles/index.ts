import type { Type } from '@nestjs/common';
import { ParseController } from './parse.controller.js';

export const jobFileControllers: Type[] = [ParseController];
