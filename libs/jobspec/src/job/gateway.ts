import {
  BOOL,
  DURATION,
  INT,
  LABEL,
  SECOND_NS,
  TEXT,
  TEXTS,
  byLabel,
  emptyAsNull,
  many,
  map,
  nullable,
  one,
  opaque,
  plain,
  table,
  unsigned,
} from './table.js';

const bindAddress = table({ Name: LABEL, Address: plain('address', TEXT), Port: plain('port', INT) });

const proxy = table(
  {
    ConnectTimeout: nullable('connect_timeout', DURATION, 5 * SECOND_NS),
    EnvoyGatewayBindTaggedAddresses: plain('envoy_gateway_bind_tagged_addresses', BOOL),
    EnvoyGatewayBindAddresses: byLabel('envoy_gateway_bind_addresses', bindAddress),
    EnvoyGatewayNoDefaultBind: plain('envoy_gateway_no_default_bind', BOOL),
    EnvoyDNSDiscoveryType: plain('envoy_dns_discovery_type', TEXT),
    Config: opaque('config'),
  },
  { canonicalize: emptyAsNull('Config') },
);

const tls = table({
  Enabled: plain('enabled', BOOL),
  TLSMinVersion: plain('tls_min_version', TEXT),
  TLSMaxVersion: plain('tls_max_version', TEXT),
  CipherSuites: plain('cipher_suites', TEXTS),
  SDS: one('sds', table({ ClusterName: plain('cluster_name', TEXT), CertResource: plain('cert_resource', TEXT) })),
});

const headers = table({ Add: map('add'), Set: map('set'), Remove: plain('remove', TEXTS) });

const ingressService = table(
  {
    Name: plain('name', TEXT),
    Hosts: plain('hosts', TEXTS),
    TLS: one('tls', tls),
    RequestHeaders: one('request_headers', headers),
    ResponseHeaders: one('response_headers', headers),
    MaxConnections: nullable('max_connections', unsigned(32)),
    MaxPendingRequests: nullable('max_pending_requests', unsigned(32)),
    MaxConcurrentRequests: nullable('max_concurrent_requests', unsigned(32)),
  },
  { canonicalize: emptyAsNull('Hosts') },
);

const listener = table({
  Port: plain('port', INT),
  Protocol: plain('protocol', TEXT, 'tcp'),
  Services: many('service', ingressService),
});

const linkedService = table({
  Name: plain('name', TEXT),
  CAFile: plain('ca_file', TEXT),
  CertFile: plain('cert_file', TEXT),
  KeyFile: plain('key_file', TEXT),
  SNI: plain('sni', TEXT),
});

export const gateway = table({
  Proxy: one('proxy', proxy),
  Ingress: one('ingress', table({ TLS: one('tls', tls), Listeners: many('listener', listener) })),
  Terminating: one('terminating', table({ Services: many('service', linkedService) })),
  Mesh: one('mesh', table({})),
});
