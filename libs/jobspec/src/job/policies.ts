import { Problem } from '../hcl/errors.js';
import type { JsonObject } from '../hcl/value.js';
import {
  BOOL,
  DURATION,
  INT,
  LABEL,
  MINUTE_NS,
  SECOND_NS,
  TEXT,
  fixed,
  nullable,
  omittedIfUnset,
  opaque,
  plain,
  required,
  table,
} from './table.js';

/** Drover's own, so it is absent from a job that does not use it. */
const MaxSurge = omittedIfUnset(nullable('max_surge', INT));

export const update = table({
  Stagger: nullable('stagger', DURATION, 30 * SECOND_NS),
  MaxParallel: nullable('max_parallel', INT, 1),
  HealthCheck: nullable('health_check', TEXT, 'checks'),
  MinHealthyTime: nullable('min_healthy_time', DURATION, 10 * SECOND_NS),
  HealthyDeadline: nullable('healthy_deadline', DURATION, 5 * MINUTE_NS),
  ProgressDeadline: nullable('progress_deadline', DURATION, 10 * MINUTE_NS),
  Canary: nullable('canary', INT, 0),
  AutoRevert: nullable('auto_revert', BOOL, false),
  AutoPromote: nullable('auto_promote', BOOL, false),
  MaxSurge,
});

// The defaults of the next three depend on the job's type: see inheritance.ts.

export const migrate = table({
  MaxParallel: nullable('max_parallel', INT),
  HealthCheck: nullable('health_check', TEXT),
  MinHealthyTime: nullable('min_healthy_time', DURATION),
  HealthyDeadline: nullable('healthy_deadline', DURATION),
  MaxSurge,
});

export const restart = table({
  Interval: nullable('interval', DURATION),
  Attempts: nullable('attempts', INT),
  Delay: nullable('delay', DURATION),
  Mode: nullable('mode', TEXT),
  RenderTemplates: nullable('render_templates', BOOL),
});

export const reschedule = table({
  Attempts: nullable('attempts', INT),
  Interval: nullable('interval', DURATION),
  Delay: nullable('delay', DURATION),
  DelayFunction: nullable('delay_function', TEXT),
  MaxDelay: nullable('max_delay', DURATION),
  Unlimited: nullable('unlimited', BOOL),
});

export const disconnect = table({
  LostAfter: nullable('lost_after', DURATION),
  StopOnClientAfter: nullable('stop_on_client_after', DURATION),
  Replace: nullable('replace', BOOL, true),
  Reconcile: nullable('reconcile', TEXT, 'best_score'),
});

const scaling = {
  Min: nullable('min', INT),
  Max: nullable('max', INT),
  Policy: opaque('policy'),
  Enabled: nullable('enabled', BOOL),
  Type: plain('type', TEXT),
  ID: fixed(''),
  Namespace: fixed(''),
  Target: fixed(),
  CreateIndex: fixed(0),
  ModifyIndex: fixed(0),
};

function setType(object: JsonObject, type: string): void {
  if ((object.Type ||= type) !== type) throw new Problem(`the type of this scaling block must be "${type}"`);
}

export const groupScaling = table(
  { ...scaling, Max: { ...required('max', INT), unset: null }, Enabled: nullable('enabled', BOOL, true) },
  { finish: (object) => setType(object, 'horizontal') },
);

function finishTaskScaling(object: JsonObject): void {
  const { resource } = object;
  if (resource !== 'cpu' && resource !== 'mem') throw new Problem(`a task's scaling block is named "cpu" or "mem"`);
  setType(object, `vertical_${resource}`);
}

export const taskScaling = table({ ...scaling, resource: LABEL }, { finish: finishTaskScaling });
