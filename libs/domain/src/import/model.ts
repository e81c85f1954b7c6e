import { z } from 'zod';
import { allocationSchema } from '../allocation/model.js';
import { jobDocumentSchema } from '../job/model.js';
import { namespaceSettings } from '../namespace/model.js';
import { nodeSchema } from '../node/model.js';
import { poolSettings } from '../pool/model.js';
import { id, indexes, whole } from '../schema/fields.js';
import { record, type ValueOf } from '../schema/versioned.js';
import { given } from './given.js';

const documentType = z.enum(['job', 'node', 'allocation']);
export type DocumentType = z.infer<typeof documentType>;

/** `createIndex` and `modifyIndex` are the first and the last import. An allocation says so itself. */
export const importedSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('object'), key: id, ...indexes }),
  z.object({ kind: z.literal('shape'), key: id, type: documentType, version: whole, ...indexes }),
]);
export type Imported = z.infer<typeof importedSchema>;

export function importKey(type: 'job' | 'node', key: string): string {
  return `${type} ${key}`;
}

const job = given(jobDocumentSchema);
const node = given(nodeSchema);
/** The job that an allocation embeds is a document of its own, with its own version. */
const allocation = {
  allocation: given(allocationSchema),
  job,
  /** It embedded none, so `job` is little more than a name. */
  sketched: z.boolean(),
};

export type ImportedAllocation = z.infer<z.ZodObject<typeof allocation>>;

// A commit holds one kind of object. The answer's `outcomes` are in the order of the `items`.
export const importCommands = [
  record('ImportPools', 1, { items: z.array(z.object(poolSettings)) }),
  record('ImportNamespaces', 1, { items: z.array(z.object(namespaceSettings)) }),
  record('ImportJobs', 1, { items: z.array(z.object({ job, start: z.boolean() })) }),
  record('ImportNodes', 1, { items: z.array(z.object({ node })) }),
  record('ImportAllocations', 1, { items: z.array(z.object(allocation)) }),
];
export const importEvents = [
  record('JobImported', 1, { job, version: whole, stopped: z.boolean() }),
  record('NodeImported', 1, { node }),
  // Allocations that embed the same job share one `jobVersion`.
  record('AllocationImported', 1, { ...allocation, jobVersion: whole }),
];
export type ImportCommand = ValueOf<typeof importCommands>;
export type ImportEvent = ValueOf<typeof importEvents>;
