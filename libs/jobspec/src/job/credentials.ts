import {
  BOOL,
  DURATION,
  LABEL,
  TEXT,
  TEXTS,
  emptyAsNull,
  map,
  nullable,
  opaque,
  plain,
  preset,
  table,
} from './table.js';

export const identity = table({
  Name: plain('name', TEXT),
  Audience: plain('aud', TEXTS),
  ChangeMode: plain('change_mode', TEXT),
  ChangeSignal: plain('change_signal', TEXT),
  Env: plain('env', BOOL),
  File: plain('file', BOOL),
  Filepath: plain('filepath', TEXT),
  ServiceName: plain('service_name', TEXT),
  TTL: plain('ttl', DURATION),
});

export const vault = table({
  Policies: plain('policies', TEXTS),
  Role: plain('role', TEXT),
  Namespace: nullable('namespace', TEXT, ''),
  Cluster: plain('cluster', TEXT, 'default'),
  Env: preset('env', BOOL, true),
  DisableFile: preset('disable_file', BOOL, false),
  ChangeMode: preset('change_mode', TEXT, 'restart'),
  ChangeSignal: nullable('change_signal', TEXT, 'SIGHUP'),
  AllowTokenExpiration: nullable('allow_token_expiration', BOOL, false),
});

export const consul = table({
  Namespace: plain('namespace', TEXT),
  Cluster: plain('cluster', TEXT, 'default'),
  Partition: plain('partition', TEXT),
});

export const secret = table(
  {
    Name: LABEL,
    Provider: plain('provider', TEXT),
    Path: plain('path', TEXT),
    Config: opaque('config'),
    Env: map('env'),
  },
  { canonicalize: emptyAsNull('Config', 'Env') },
);
