import { identity } from './credentials.js';
import { gateway } from './gateway.js';
import { logs, sidecarResources, volumeMount } from './resources.js';
import {
  BOOL,
  DURATION,
  INT,
  SECOND_NS,
  TEXT,
  TEXTS,
  emptyAsNull,
  fixed,
  listOf,
  many,
  map,
  nullable,
  one,
  opaque,
  plain,
  table,
  unsigned,
} from './table.js';

const exposedPath = table({
  Path: plain('path', TEXT),
  Protocol: plain('protocol', TEXT),
  LocalPathPort: plain('local_path_port', INT),
  ListenerPort: plain('listener_port', TEXT),
});

const upstream = table(
  {
    DestinationName: plain('destination_name', TEXT),
    DestinationNamespace: plain('destination_namespace', TEXT),
    DestinationPeer: plain('destination_peer', TEXT),
    DestinationPartition: plain('destination_partition', TEXT),
    DestinationType: plain('destination_type', TEXT),
    LocalBindPort: plain('local_bind_port', INT),
    Datacenter: plain('datacenter', TEXT),
    LocalBindAddress: plain('local_bind_address', TEXT),
    LocalBindSocketPath: plain('local_bind_socket_path', TEXT),
    LocalBindSocketMode: plain('local_bind_socket_mode', TEXT),
    MeshGateway: one('mesh_gateway', table({ Mode: plain('mode', TEXT) })),
    Config: opaque('config'),
  },
  { canonicalize: emptyAsNull('Config') },
);

const transparentProxy = table(
  {
    UID: plain('uid', TEXT),
    OutboundPort: plain('outbound_port', unsigned(16)),
    ExcludeInboundPorts: plain('exclude_inbound_ports', TEXTS),
    ExcludeOutboundPorts: plain('exclude_outbound_ports', listOf(unsigned(16))),
    ExcludeOutboundCIDRs: plain('exclude_outbound_cidrs', TEXTS),
    ExcludeUIDs: plain('exclude_uids', TEXTS),
    NoDNS: plain('no_dns', BOOL),
  },
  { canonicalize: emptyAsNull('ExcludeInboundPorts', 'ExcludeOutboundPorts', 'ExcludeOutboundCIDRs', 'ExcludeUIDs') },
);

const proxy = table(
  {
    LocalServiceAddress: plain('local_service_address', TEXT),
    LocalServicePort: plain('local_service_port', INT),
    Expose: one('expose', table({ Paths: many('path', exposedPath), Path: fixed() })),
    ExposeConfig: fixed(),
    Upstreams: many('upstreams', upstream),
    TransparentProxy: one('transparent_proxy', transparentProxy),
    Config: opaque('config'),
  },
  { canonicalize: emptyAsNull('Config') },
);

const sidecarService = table(
  {
    Tags: plain('tags', TEXTS),
    Port: plain('port', TEXT),
    Proxy: one('proxy', proxy),
    DisableDefaultTCPCheck: plain('disable_default_tcp_check', BOOL),
    Meta: map('meta'),
  },
  { canonicalize: emptyAsNull('Tags', 'Meta') },
);

const sidecarTask = table(
  {
    Name: plain('name', TEXT),
    Driver: plain('driver', TEXT),
    User: plain('user', TEXT),
    Config: opaque('config'),
    Env: map('env'),
    Resources: one('resources', sidecarResources, {}),
    Meta: map('meta'),
    KillTimeout: nullable('kill_timeout', DURATION, 5 * SECOND_NS),
    LogConfig: one('logs', logs, {}),
    ShutdownDelay: nullable('shutdown_delay', DURATION, 0),
    KillSignal: plain('kill_signal', TEXT),
    VolumeMounts: many('volume_mount', volumeMount),
    Identities: many('identity', identity),
  },
  { canonicalize: emptyAsNull('Config', 'Env', 'Meta') },
);

export const connect = table({
  Native: plain('native', BOOL),
  Gateway: one('gateway', gateway),
  SidecarService: one('sidecar_service', sidecarService),
  SidecarTask: one('sidecar_task', sidecarTask),
});
