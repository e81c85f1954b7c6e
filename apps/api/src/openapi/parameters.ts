import { DURATION_FORM } from '../http/query.js';
import type { Wire } from '../wire/values.js';

export interface Parameter {
  readonly description: string;
  readonly schema: Wire;
  readonly required?: boolean;
}

/** By name. */
export type Parameters = Readonly<Record<string, Parameter>>;

export const text = (description: string): Parameter => ({ description, schema: { type: 'string' } });
export const flag = (description: string, fallback = false): Parameter => ({
  description,
  schema: { type: 'boolean', default: fallback },
});
export const whole = (description: string): Parameter => ({ description, schema: { type: 'integer', minimum: 0 } });
export const oneOf = (description: string, ...values: string[]): Parameter => ({
  description,
  schema: { type: 'string', enum: values },
});
export const required = (parameter: Parameter): Parameter => ({ ...parameter, required: true });

export const EVERYWHERE: Parameters = {
  region: text('The region to forward the request to'),
  pretty: flag('Indent the answer'),
};

export const NAMESPACE: Parameters = { namespace: text('"default" unless given. On a list, "*" stands for all.') };

export const BLOCKING: Parameters = {
  index: whole('Hold the answer until its X-Nomad-Index is above this'),
  wait: {
    description: 'How long to hold it at most, such as 30s',
    schema: { type: 'string', pattern: DURATION_FORM },
  },
  stale: flag("Answer without first asking for the log's end"),
};

export const PAST: Parameters = {
  ...BLOCKING,
  at: text('Show it as it was at an index, an RFC 3339 time or Unix nanoseconds'),
};

export const LIST: Parameters = {
  ...BLOCKING,
  prefix: text('Only those whose ID or name starts with this'),
  filter: text('Only those for which this go-bexpr expression holds'),
  per_page: whole('The size of a page'),
  next_token: text('The X-Nomad-NextToken of the page before'),
  reverse: flag('In the opposite order'),
};

export const ALLOCATION_LIST: Parameters = {
  ...LIST,
  resources: flag('Include the allocated resources'),
  task_states: flag("Include the tasks' states", true),
};

export const JOB_LIST: Parameters = { ...NAMESPACE, ...LIST, meta: flag("Include each job's Meta") };

export const NODE_LIST: Parameters = {
  ...LIST,
  resources: flag('Include the resources'),
  os: flag("Include the operating system's name"),
};
