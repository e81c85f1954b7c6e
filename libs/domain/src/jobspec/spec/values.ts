import { z } from 'zod';

export const text = z.string();
export const whole = z.number();
export const nanoseconds = z.number();
export const textMap = z.record(text, text);
