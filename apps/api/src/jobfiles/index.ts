import type { Type } from '@nestjs/common';

export const jobFileControllers: Type[] = [];
