import { z } from 'zod';
import {
  block,
  capabilities,
  durationMs,
  flag,
  listOf,
  mapOf,
  someText,
  text,
  textLike,
  texts,
  whole,
} from './fields.js';

const DEFAULT_PULL_TIMEOUT_MS = 5 * 60_000;
const choice = (...options: string[]): z.ZodDefault<z.ZodType<string>> =>
  textLike(new RegExp(`^(|${options.join('|')})$`), `one of ${options.join(', ')}`).default('');

const mountSchema = block({
  type: choice('bind', 'volume', 'tmpfs'),
  target: textLike(/^\//, 'an absolute path'),
  source: text,
  readonly: flag,
  bind_options: block({ propagation: text }).optional(),
  volume_options: block({
    no_copy: flag,
    labels: mapOf(someText),
    driver_config: block({ name: text, options: mapOf(someText) }).optional(),
  }).optional(),
  tmpfs_options: block({ size: whole().default(0), mode: whole().default(0) }).optional(),
});

export const dockerSettings = {
  image: textLike(/^(https?:\/\/)?[\w[][\w.:@/[\]-]*$/, 'the name of an image, such as "redis:7"'),
  image_pull_timeout: durationMs.default(DEFAULT_PULL_TIMEOUT_MS),
  force_pull: flag,
  load: text,
  auth: block({ username: text, password: text, email: text, server_address: text }).optional(),
  auth_soft_fail: flag,

  command: text,
  args: texts,
  entrypoint: texts,
  work_dir: text,
  init: flag,
  tty: flag,
  interactive: flag,
  labels: mapOf(someText),
  logging: block({ type: text, driver: text, config: mapOf(someText) }).optional(),
  healthchecks: block({ disable: flag }).optional(),
  runtime: text,

  network_mode: text,
  network_aliases: texts,
  ports: texts,
  port_map: mapOf(whole(1, 65_535)),
  hostname: text,
  ipv4_address: text,
  ipv6_address: text,
  mac_address: text,
  advertise_ipv6_address: flag,
  extra_hosts: listOf(textLike(/^[^\s:]+:\S+$/, 'NAME:ADDRESS')),
  dns_servers: listOf(textLike(/^[\da-f.:]+$/i, 'an IP address')),
  dns_search_domains: listOf(textLike(/^\S+$/, 'a domain')),
  dns_options: listOf(textLike(/^\S+$/, 'an option without spaces')),

  volumes: listOf(textLike(/^[^:]+:\/[^:]*(:[\w,]+)?$/, 'SOURCE:/TARGET or SOURCE:/TARGET:OPTIONS')),
  volume_driver: text,
  mount: listOf(mountSchema),
  mounts: listOf(mountSchema),
  devices: listOf(
    block({
      host_path: textLike(/^\//, 'an absolute path'),
      container_path: text,
      cgroup_permissions: textLike(/^[rwm]{0,3}$/, 'some of r, w and m').default(''),
    }),
  ),
  readonly_rootfs: flag,
  storage_opt: mapOf(someText),

  privileged: flag,
  cap_add: capabilities,
  cap_drop: capabilities,
  security_opt: texts,
  group_add: texts,
  sysctl: mapOf(someText),
  pid_mode: text,
  ipc_mode: text,
  uts_mode: choice('host'),
  userns_mode: choice('host'),
  cgroupns: choice('host', 'private'),

  cpu_hard_limit: flag,
  cpu_cfs_period: whole(0, 1_000_000).default(0),
  cpuset_cpus: text,
  memory_hard_limit: whole().default(0),
  shm_size: whole().default(0),
  pids_limit: whole().default(0),
  oom_score_adj: whole(0, 1000).default(0),
  ulimit: mapOf(textLike(/^-?\d+(:-?\d+)?$/, 'a number, or SOFT:HARD')),
};

export const dockerConfigSchema = block(dockerSettings);
export type DockerConfig = z.output<typeof dockerConfigSchema>;
export type DockerMount = z.output<typeof mountSchema>;
