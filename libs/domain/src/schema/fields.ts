import { z } from 'zod';

export const id = z.string().min(1);
export const whole = z.number().int().nonnegative();
/** Milliseconds since 1970. */
export const instant = z.number();
export const labels = z.record(z.string(), z.string());

export const indexes = { createIndex: whole, modifyIndex: whole };
export const stamps = { ...indexes, createTimeMs: instant, modifyTimeMs: instant };
export const jobName = { namespace: id, jobId: id };
/** Tells a job from an earlier, purged one of the same name. */
export const jobIdentity = { ...jobName, jobCreateIndex: whole };

/** How many nodes each named thing applied to. */
export const tally = z.array(z.tuple([z.string(), whole]));
