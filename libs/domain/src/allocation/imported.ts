import { z } from 'zod';
import { instant, whole } from '../schema/fields.js';

/** The `jobCreateIndex` of every imported allocation. No job was created there, so none counts it as its own. */
export const BEFORE_DROVER = 0;

const port = z.object({ label: z.string(), value: whole, to: z.number().int() });

const network = z.object({
  mode: z.string(),
  device: z.string(),
  cidr: z.string(),
  address: z.string(),
  mbits: whole,
  staticPorts: z.array(port),
  dynamicPorts: z.array(port),
});
export type GrantedNetwork = z.infer<typeof network>;

const task = z.object({
  name: z.string(),
  cpuMhz: whole,
  memoryMiB: whole,
  memoryMaxMiB: whole,
  networks: z.array(network),
});

const grant = z.object({
  tasks: z.array(task),
  networks: z.array(network),
  ports: z.array(port.extend({ address: z.string() })),
});
/** What an allocation was given, task by task, and for all its tasks to share. */
export type Grant = z.infer<typeof grant>;

/** What Nomad said of an allocation, where Drover derives its own from the job. */
export const importedFactsSchema = z.object({
  atMs: instant,
  name: z.string(),
  /** Nomad's number. The allocation's own `jobVersion` only says where its job is kept. */
  jobVersion: whole,
  desiredStatus: z.string(),
  desiredDescription: z.string(),
  grant,
});
