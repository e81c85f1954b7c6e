import type { Budget } from '../hcl/budget.js';
import type { JsonObject } from '../hcl/value.js';
import { consul, secret, vault } from './credentials.js';
import { inheritPolicies } from './inheritance.js';
import { Affinities, Constraints, Spreads } from './placement.js';
import { disconnect, groupScaling, migrate, reschedule, restart, update } from './policies.js';
import { ephemeralDisk, network, volume } from './resources.js';
import { service } from './service.js';
import { task } from './task.js';
import {
  BOOL,
  DURATION,
  INT,
  LABEL,
  TEXT,
  TEXTS,
  blank,
  byLabel,
  fixed,
  many,
  map,
  nullable,
  objectsIn,
  one,
  plain,
  table,
  textIn,
} from './table.js';

/** A job's or a group's blocks that the API has only on tasks. */
const forTasks = { vault: one('vault', vault), secrets: many('secret', secret) };

function handDown(parent: JsonObject, tasks: readonly JsonObject[], budget: Budget): void {
  const secrets = objectsIn(parent.secrets);
  budget.spend(secrets.length * tasks.length);
  for (const own of tasks) {
    own.Vault ??= parent.vault ?? null;
    if (secrets.length > 0) own.Secrets = [...objectsIn(own.Secrets), ...secrets];
  }
}

const group = table(
  {
    Name: LABEL,
    Count: nullable('count', INT),
    Constraints,
    Affinities,
    Tasks: many('task', task),
    Spreads,
    Volumes: byLabel('volume', volume),
    RestartPolicy: one('restart', restart),
    Disconnect: one('disconnect', disconnect),
    ReschedulePolicy: one('reschedule', reschedule),
    EphemeralDisk: one('ephemeral_disk', ephemeralDisk, {}),
    Update: one('update', update),
    Migrate: one('migrate', migrate),
    Networks: many('network', network),
    Meta: map('meta'),
    Services: many('service', service),
    ShutdownDelay: nullable('shutdown_delay', DURATION),
    StopAfterClientDisconnect: nullable('stop_after_client_disconnect', DURATION),
    MaxClientDisconnect: nullable('max_client_disconnect', DURATION),
    Scaling: one('scaling', groupScaling),
    Consul: one('consul', consul),
    PreventRescheduleOnLost: nullable('prevent_reschedule_on_lost', BOOL),
    ...forTasks,
  },
  { finish: (object, budget) => handDown(object, objectsIn(object.Tasks), budget) },
);

const region = table({
  Name: LABEL,
  Count: nullable('count', INT, 1),
  Datacenters: plain('datacenters', TEXTS, []),
  NodePool: plain('node_pool', TEXT),
  Meta: map('meta', TEXT, {}),
});

const strategy = table({ MaxParallel: nullable('max_parallel', INT, 0), OnFailure: nullable('on_failure', TEXT, '') });
const multiregion = table({ Strategy: one('strategy', strategy, {}), Regions: many('region', region, []) });

function setSpecType(object: JsonObject): void {
  if (object.Spec !== null || object.Specs !== null) object.SpecType = 'cron';
}

const periodic = table(
  {
    Enabled: nullable('enabled', BOOL, true),
    Spec: nullable('cron', TEXT, ''),
    Specs: plain('crons', TEXTS, []),
    SpecType: fixed(null, 'cron'),
    ProhibitOverlap: nullable('prohibit_overlap', BOOL, false),
    TimeZone: nullable('time_zone', TEXT, 'UTC'),
  },
  { finish: setSpecType },
);

const parameterized = table({
  Payload: plain('payload', TEXT),
  MetaRequired: plain('meta_required', TEXTS),
  MetaOptional: plain('meta_optional', TEXTS),
});

const link = table({ Label: plain('label', TEXT), URL: plain('url', TEXT) });
const ui = table({ Description: plain('description', TEXT), Links: many('link', link) });

function finishJob(object: JsonObject, budget: Budget): void {
  object.ID ??= textIn(object.label);
  object.Name ??= textIn(object.label);
  // A task outside any group gets a group of its own name.
  const implied = objectsIn(object.tasks).map((own) => ({ ...blank(group), Name: textIn(own.Name), Tasks: [own] }));
  const groups = [...implied, ...objectsIn(object.TaskGroups)];
  if (groups.length > 0) object.TaskGroups = groups;
  handDown(
    object,
    groups.flatMap(({ Tasks }) => objectsIn(Tasks)),
    budget,
  );
}

export const job = table(
  {
    Region: nullable('region', TEXT, 'global'),
    Namespace: nullable('namespace', TEXT, 'default'),
    ID: nullable('id', TEXT, ''),
    Name: nullable('name', TEXT),
    Type: nullable('type', TEXT),
    Priority: nullable('priority', INT, 50),
    AllAtOnce: nullable('all_at_once', BOOL, false),
    Datacenters: plain('datacenters', TEXTS),
    NodePool: nullable('node_pool', TEXT, ''),
    Constraints,
    Affinities,
    TaskGroups: many('group', group),
    Update: one('update', update),
    Multiregion: one('multiregion', multiregion),
    Spreads,
    Periodic: one('periodic', periodic),
    ParameterizedJob: one('parameterized', parameterized),
    Reschedule: one('reschedule', reschedule),
    Migrate: one('migrate', migrate),
    Meta: map('meta'),
    UI: one('ui', ui),
    Stop: fixed(null, false),
    ParentID: fixed(null, ''),
    Dispatched: fixed(false),
    DispatchIdempotencyToken: fixed(),
    Payload: fixed(),
    ConsulNamespace: fixed(null, ''),
    VaultNamespace: fixed(null, ''),
    NomadTokenID: fixed(null, ''),
    Status: fixed(null, ''),
    StatusDescription: fixed(null, ''),
    Stable: fixed(null, false),
    Version: fixed(null, 0),
    SubmitTime: fixed(),
    CreateIndex: fixed(null, 0),
    ModifyIndex: fixed(null, 0),
    JobModifyIndex: fixed(null, 0),
    VersionTag: fixed(),
    label: LABEL,
    tasks: many('task', task),
    ...forTasks,
  },
  { finish: finishJob, canonicalize: inheritPolicies },
);
