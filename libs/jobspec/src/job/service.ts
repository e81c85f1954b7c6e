import type { JsonObject } from '../hcl/value.js';
import { connect } from './connect.js';
import { identity } from './credentials.js';
import {
  BOOL,
  DURATION,
  INT,
  SECOND_NS,
  TEXT,
  TEXTS,
  emptyAsNull,
  many,
  map,
  nullable,
  objectsIn,
  one,
  plain,
  table,
} from './table.js';

const checkRestart = table({
  Limit: plain('limit', INT),
  Grace: nullable('grace', DURATION),
  IgnoreWarnings: plain('ignore_warnings', BOOL),
});

const check = table({
  Name: plain('name', TEXT),
  Type: plain('type', TEXT),
  Command: plain('command', TEXT),
  Args: plain('args', TEXTS),
  Path: plain('path', TEXT),
  Protocol: plain('protocol', TEXT),
  PortLabel: plain('port', TEXT),
  Expose: plain('expose', BOOL),
  AddressMode: plain('address_mode', TEXT),
  Advertise: plain('advertise', TEXT),
  Interval: plain('interval', DURATION),
  Timeout: plain('timeout', DURATION),
  InitialStatus: plain('initial_status', TEXT),
  Notes: plain('notes', TEXT),
  TLSServerName: plain('tls_server_name', TEXT),
  TLSSkipVerify: plain('tls_skip_verify', BOOL),
  Header: map('header', TEXTS),
  Method: plain('method', TEXT),
  CheckRestart: one('check_restart', checkRestart),
  GRPCService: plain('grpc_service', TEXT),
  GRPCUseTLS: plain('grpc_use_tls', BOOL),
  TaskName: plain('task', TEXT),
  SuccessBeforePassing: plain('success_before_passing', INT),
  FailuresBeforeCritical: plain('failures_before_critical', INT),
  FailuresBeforeWarning: plain('failures_before_warning', INT),
  Body: plain('body', TEXT),
  OnUpdate: plain('on_update', TEXT),
});

/** A check inherits from its service what it does not set. */
function canonicalizeService(object: JsonObject): void {
  emptyAsNull('Meta', 'CanaryMeta', 'TaggedAddresses')(object);
  object.OnUpdate ||= 'require_healthy';
  const [shared] = objectsIn(object.CheckRestart);
  for (const own of objectsIn(object.Checks)) {
    own.OnUpdate ||= object.OnUpdate;
    for (const key of ['SuccessBeforePassing', 'FailuresBeforeCritical', 'FailuresBeforeWarning']) {
      if (Number(own[key]) < 0) own[key] = 0;
    }
    const [restart] = objectsIn(own.CheckRestart);
    if (!restart && !shared) continue;
    own.CheckRestart = {
      Limit: restart?.Limit || shared?.Limit || 0,
      Grace: restart?.Grace ?? shared?.Grace ?? SECOND_NS,
      IgnoreWarnings: restart?.IgnoreWarnings || shared?.IgnoreWarnings || false,
    };
  }
}

export const service = table(
  {
    Name: plain('name', TEXT),
    Tags: plain('tags', TEXTS),
    CanaryTags: plain('canary_tags', TEXTS),
    EnableTagOverride: plain('enable_tag_override', BOOL),
    PortLabel: plain('port', TEXT),
    AddressMode: plain('address_mode', TEXT, 'auto'),
    Address: plain('address', TEXT),
    Checks: many('check', check),
    CheckRestart: one('check_restart', checkRestart),
    Connect: one('connect', connect),
    Meta: map('meta'),
    CanaryMeta: map('canary_meta'),
    TaggedAddresses: map('tagged_addresses'),
    TaskName: plain('task', TEXT),
    OnUpdate: plain('on_update', TEXT),
    Identity: one('identity', identity),
    Weights: one('weights', table({ Passing: plain('passing', INT, 1), Warning: plain('warning', INT, 1) })),
    Provider: plain('provider', TEXT, 'consul'),
    Cluster: plain('cluster', TEXT, 'default'),
    Kind: plain('kind', TEXT),
  },
  { canonicalize: canonicalizeService },
);
