import { posix } from 'node:path';
import { Problem } from '../hcl/errors.js';
import type { JsonObject } from '../hcl/value.js';
import { consul, identity, secret, vault } from './credentials.js';
import { Affinities, Constraints } from './placement.js';
import { restart, taskScaling } from './policies.js';
import { logs, resources, volumeMount } from './resources.js';
import { service } from './service.js';
import {
  BOOL,
  DURATION,
  INT,
  LABEL,
  SECOND_NS,
  TEXT,
  TEXTS,
  emptyAsNull,
  fixed,
  many,
  map,
  nullable,
  objectsIn,
  omittedIfUnset,
  one,
  opaque,
  plain,
  preset,
  required,
  table,
  textIn,
} from './table.js';

function canonicalizeArtifact(object: JsonObject): void {
  emptyAsNull('GetterOptions', 'GetterHeaders')(object);
  object.RelativeDest ??= `local/${object.GetterMode === 'file' ? posix.basename(textIn(object.GetterSource)) : ''}`;
}

const artifact = table(
  {
    GetterSource: nullable('source', TEXT, ''),
    GetterOptions: map('options'),
    GetterHeaders: map('headers'),
    GetterMode: nullable('mode', TEXT, 'any'),
    GetterInsecure: nullable('insecure', BOOL, false),
    RelativeDest: nullable('destination', TEXT),
    Chown: plain('chown', BOOL),
  },
  { canonicalize: canonicalizeArtifact },
);

const changeScript = table({
  Command: nullable('command', TEXT, ''),
  Args: preset('args', TEXTS, []),
  Timeout: preset('timeout', DURATION, 5 * SECOND_NS),
  FailOnError: preset('fail_on_error', BOOL, false),
});

function canonicalizeSignal(object: JsonObject): void {
  object.ChangeSignal = textIn(object.ChangeSignal ?? (object.ChangeMode === 'signal' ? 'SIGHUP' : '')).toUpperCase();
}

const template = table(
  {
    SourcePath: nullable('source', TEXT, ''),
    DestPath: nullable('destination', TEXT, ''),
    EmbeddedTmpl: nullable('data', TEXT, ''),
    ChangeMode: preset('change_mode', TEXT, 'restart'),
    ChangeScript: one('change_script', changeScript),
    ChangeSignal: nullable('change_signal', TEXT),
    Once: nullable('once', BOOL, false),
    Splay: preset('splay', DURATION, 5 * SECOND_NS),
    Perms: preset('perms', TEXT, '0644'),
    Uid: nullable('uid', INT),
    Gid: nullable('gid', INT),
    LeftDelim: nullable('left_delimiter', TEXT, '{{'),
    RightDelim: nullable('right_delimiter', TEXT, '}}'),
    Envvars: nullable('env', BOOL, false),
    VaultGrace: nullable('vault_grace', DURATION, 0),
    Wait: one('wait', table({ Min: nullable('min', DURATION), Max: nullable('max', DURATION) })),
    ErrMissingKey: preset('error_on_missing_key', BOOL, false),
  },
  { canonicalize: canonicalizeSignal },
);

const csiPlugin = table({
  ID: plain('id', TEXT),
  Type: plain('type', TEXT),
  MountDir: plain('mount_dir', TEXT, '/csi'),
  StagePublishBaseDir: plain('stage_publish_base_dir', TEXT, '/local/csi'),
  HealthTimeout: plain('health_timeout', DURATION, 30 * SECOND_NS),
});

const lifecycle = table({ Hook: required('hook', TEXT), Sidecar: plain('sidecar', BOOL) });
const action = table({ Name: LABEL, Command: required('command', TEXT), Args: plain('args', TEXTS) });
const cron = table({ Start: plain('start', TEXT), End: plain('end', TEXT), Timezone: plain('timezone', TEXT) });

function finishTask(object: JsonObject): void {
  const policies = objectsIn(object.ScalingPolicies);
  if (new Set(policies.map(({ Type }) => Type)).size < policies.length) {
    throw new Problem('this task has two scaling blocks with the same name');
  }
  // The default identity has a key of its own.
  const identities = objectsIn(object.Identities);
  const unnamed = identities.find(({ Name }) => Name === '' || Name === 'default');
  if (unnamed)
    Object.assign(object, { Identity: unnamed, Identities: identities.filter((other) => other !== unnamed) });
}

export const task = table(
  {
    Name: LABEL,
    Driver: plain('driver', TEXT),
    User: plain('user', TEXT),
    Lifecycle: one('lifecycle', lifecycle),
    Config: opaque('config'),
    Constraints,
    Affinities,
    Env: map('env'),
    Services: many('service', service),
    Resources: one('resources', resources, {}),
    RestartPolicy: one('restart', restart),
    Meta: map('meta'),
    KillTimeout: nullable('kill_timeout', DURATION, 5 * SECOND_NS),
    LogConfig: one('logs', logs, {}),
    Artifacts: many('artifact', artifact),
    Vault: one('vault', vault),
    Consul: one('consul', consul),
    Templates: many('template', template),
    DispatchPayload: one('dispatch_payload', table({ File: plain('file', TEXT) })),
    VolumeMounts: many('volume_mount', volumeMount),
    CSIPluginConfig: omittedIfUnset(one('csi_plugin', csiPlugin)),
    Leader: plain('leader', BOOL),
    ShutdownDelay: plain('shutdown_delay', DURATION),
    KillSignal: plain('kill_signal', TEXT),
    Kind: plain('kind', TEXT),
    ScalingPolicies: many('scaling', taskScaling),
    Secrets: many('secret', secret),
    Identity: fixed(),
    Identities: many('identity', identity),
    Actions: many('action', action),
    Schedule: one('schedule', table({ Cron: one('cron', cron) })),
  },
  { finish: finishTask },
);
