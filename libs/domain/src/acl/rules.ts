import { z } from 'zod';

/** Nomad's. Those of features that Drover lacks are accepted, so that policies carry over, and guard nothing. */
export const NAMESPACE_CAPABILITIES = [
  'deny',
  'list-jobs',
  'parse-job',
  'read-job',
  'submit-job',
  'dispatch-job',
  'scale-job',
  'read-job-scaling',
  'read-logs',
  'read-fs',
  'alloc-exec',
  'alloc-node-exec',
  'alloc-lifecycle',
  // Parts of `submit-job`.
  'register-job',
  'revert-job',
  'deregister-job',
  'purge-job',
  'evaluate-job',
  'plan-job',
  'tag-job-version',
  'stable-job',
  'force-periodic-job',
  'fail-deployment',
  'pause-deployment',
  'promote-deployment',
  'set-alloc-health-deployment',
  'gc-allocation',
  'delete-service-registration',
  'unblock-deployment',
  'cancel-deployment',
  'pause-allocation',
  'list-scaling-policies',
  'read-scaling-policy',
  'submit-recommendation',
  'sentinel-override',
  'csi-register-plugin',
  'csi-write-volume',
  'csi-read-volume',
  'csi-list-volume',
  'csi-mount-volume',
  'host-volume-create',
  'host-volume-register',
  'host-volume-read',
  'host-volume-write',
  'host-volume-delete',
] as const;
export const VARIABLE_CAPABILITIES = ['deny', 'list', 'read', 'write', 'destroy'] as const;
export const POOL_CAPABILITIES = ['deny', 'read', 'write', 'delete'] as const;
export const VOLUME_CAPABILITIES = ['deny', 'mount-readonly', 'mount-readwrite'] as const;
export const OPERATOR_CAPABILITIES = [
  'deny',
  'snapshot-save',
  'license-read',
  'keyring-rotate',
  'keyring-read',
  'keyring-delete',
] as const;
export const LEVELS = ['deny', 'read', 'write'] as const;

export type NamespaceCapability = (typeof NAMESPACE_CAPABILITIES)[number];
export type VariableCapability = (typeof VARIABLE_CAPABILITIES)[number];
export type PoolCapability = (typeof POOL_CAPABILITIES)[number];
export type VolumeCapability = (typeof VOLUME_CAPABILITIES)[number];
export type Level = (typeof LEVELS)[number];
export type Area = 'node' | 'agent' | 'operator';

const READ_JOBS = ['list-jobs', 'parse-job', 'read-job', 'read-job-scaling'] as const;
const RUN_JOBS = [
  'submit-job',
  'dispatch-job',
  'scale-job',
  'read-logs',
  'read-fs',
  'alloc-exec',
  'alloc-lifecycle',
] as const;

/** What `policy = "..."` stands for in each kind of block. */
export type Shorthands<Capability> = ReadonlyMap<string, readonly Capability[]>;
export const NAMESPACE_SHORTHANDS: Shorthands<NamespaceCapability> = new Map<string, readonly NamespaceCapability[]>([
  ['deny', ['deny']],
  ['read', READ_JOBS],
  ['write', [...READ_JOBS, ...RUN_JOBS]],
  ['scale', ['read-job', 'read-job-scaling', 'scale-job']],
]);
export const POOL_SHORTHANDS: Shorthands<PoolCapability> = new Map([
  ['deny', ['deny']],
  ['read', ['read']],
  ['write', ['read', 'write', 'delete']],
]);
export const VOLUME_SHORTHANDS: Shorthands<VolumeCapability> = new Map([
  ['deny', ['deny']],
  ['read', ['mount-readonly']],
  ['write', ['mount-readonly', 'mount-readwrite']],
]);

// Capabilities are stored as text, so that a later release can add one without a new version of every policy.
const grant = z.object({ glob: z.string(), capabilities: z.array(z.string()) });
export type GlobGrant = z.infer<typeof grant>;
const level = z.enum(LEVELS).nullable();

/** A policy's rules as parsed, with shorthands spelt out. */
export const rulesSchema = z.object({
  namespaces: z.array(grant.extend({ variables: z.array(grant) })),
  pools: z.array(grant),
  hostVolumes: z.array(grant),
  node: level,
  agent: level,
  operator: level,
  operatorCapabilities: z.array(z.string()),
});
export type Rules = z.infer<typeof rulesSchema>;

export const NO_RULES: Rules = {
  namespaces: [],
  pools: [],
  hostVolumes: [],
  node: null,
  agent: null,
  operator: null,
  operatorCapabilities: [],
};
