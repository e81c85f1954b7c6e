// The network of a group of processes. A sleeping process holds it, a veth pair joins it to the host, and rules that
// carry the allocation's id map its ports. The pair goes with the last process in the namespace.
import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import type { AllocationContext } from '#libs/domain';
import { isSameProcess, systemProcessTable, type ProcessIdentity } from '../../process/table.js';
import { sendSignal } from '../../process/task-process.js';
import { runTool, TOOL_PATH, toolPath } from '../tools.js';
import { isOwnAddress, PROTOCOLS, publishedPortsOf } from './ports.js';

/** 172.26.80.0/20, next to Nomad's range, so that both can run on one host. */
const addressAt = (slot: number): string => `172.26.${80 + (slot >> 8)}.${slot & 255}`;
const GATEWAY = addressAt(1);
const SLOTS = { min: 2, max: 4095 };
/** A host would need thousands of groups for this many draws to fail. */
const MAX_DRAWS = 200;
const FORWARDING = '/proc/sys/net/ipv4/ip_forward';

/** It says when its namespaces exist, and stays only if the agent, having recorded it, answers. */
const HOLDER = 'printf %s "$1" >/proc/sys/kernel/hostname && echo && read -r go && exec sleep 2147483647 <&- >&- 2>&-';

export interface RoutedNetwork {
  readonly holder: ProcessIdentity;
  readonly address: string;
}

const tagOf = (allocId: string): string => `drover-${allocId}`;

/** Throws the reason if this host cannot make one. It changes nothing outside a namespace of its own. */
export async function probeRouting(): Promise<void> {
  if (process.platform !== 'linux' || process.getuid?.() !== 0) throw new Error('it needs root on Linux');
  for (const tool of ['nsenter', 'iptables-save', 'iptables-restore']) toolPath(tool);
  await runTool('unshare', [
    '--net',
    '--uts',
    '--mount',
    '/bin/sh',
    '-c',
    'ip link add type veth && iptables -t nat -S',
  ]);
}

/** The kernel refuses a name that is taken, so agents that share a host never share an address. */
async function addLink(pid: number): Promise<{ link: string; address: string }> {
  for (let draws = 1; ; draws++) {
    const slot = randomInt(SLOTS.min, SLOTS.max);
    const link = `drover${slot}`;
    try {
      await runTool('ip', ['link', 'add', link, 'type', 'veth', 'peer', 'name', 'eth0', 'netns', String(pid)]);
      return { link, address: addressAt(slot) };
    } catch (error) {
      if (draws === MAX_DRAWS || !String(error).includes('File exists')) throw error;
    }
  }
}

function rulesFor(context: AllocationContext, link: string, address: string): string {
  const { allocId, address: host } = context.assignment;
  const toHost = isOwnAddress(host) ? `-d ${host}` : '-m addrtype --dst-type LOCAL';
  const mappings = publishedPortsOf(context).flatMap((port) =>
    PROTOCOLS.map(
      (protocol) => `${toHost} -p ${protocol} --dport ${port.host} -j DNAT --to-destination ${address}:${port.inside}`,
    ),
  );
  const table = (name: string, rules: readonly string[]): string[] => [
    `*${name}`,
    ...rules.map((rule) => `-I ${rule.replace(' -j ', ` -m comment --comment ${tagOf(allocId)} -j `)}`),
    'COMMIT',
  ];
  const nat = [
    ...mappings.flatMap((mapping) => [`PREROUTING ${mapping}`, `OUTPUT ${mapping}`]),
    `POSTROUTING -s ${address} ! -o drover+ -j MASQUERADE`,
    // Answers to these two would otherwise never leave the namespace.
    `POSTROUTING -s ${address} -o ${link} -j MASQUERADE`,
    `POSTROUTING -s 127.0.0.0/8 -o ${link} -j MASQUERADE`,
  ];
  const filter = [
    `FORWARD -i ${link} -j ACCEPT`,
    `FORWARD -o ${link} -m conntrack --ctstate DNAT,RELATED,ESTABLISHED -j ACCEPT`,
    // Mapping a port of 127.0.0.1 must not open the host's loopback to the group.
    `INPUT -i ${link} -d 127.0.0.0/8 -m conntrack ! --ctstate RELATED,ESTABLISHED -j DROP`,
  ];
  return [...table('nat', nat), ...table('filter', filter), ''].join('\n');
}

const applyRules = (rules: string): Promise<string> => runTool('iptables-restore', ['--noflush', '--wait'], rules);

async function wire(context: AllocationContext, pid: number, link: string, address: string): Promise<void> {
  await runTool('ip', ['-batch', '-'], `address add ${GATEWAY} peer ${address} dev ${link}\nlink set ${link} up\n`);
  const inside = [
    'link set lo up',
    `address add ${address} peer ${GATEWAY} dev eth0`,
    'link set eth0 up',
    `route add default via ${GATEWAY}`,
  ];
  await runTool('nsenter', ['--target', String(pid), '--net', 'ip', '-batch', '-'], `${inside.join('\n')}\n`);
  await applyRules(rulesFor(context, link, address));
  writeFileSync(`/proc/sys/net/ipv4/conf/${link}/route_localnet`, '1');
  if (readFileSync(FORWARDING, 'utf8').trim() === '0') writeFileSync(FORWARDING, '1');
}

/** `record` is awaited before anything is made that would outlast the agent. */
export async function setUpRoutedNetwork(
  context: AllocationContext,
  hostname: string,
  record: (network: RoutedNetwork) => Promise<void>,
): Promise<RoutedNetwork> {
  if (isIPv6(context.assignment.address))
    throw new Error('a network with mode = "bridge" for processes needs a node with an IPv4 address');
  const words = ['--net', '--uts', '/bin/sh', '-c', HOLDER, 'drover-network', hostname];
  const child = spawn(toolPath('unshare'), words, {
    cwd: '/',
    env: { PATH: TOOL_PATH },
    detached: true,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  child.stdin.on('error', () => undefined);
  try {
    await Promise.race([once(child.stdout, 'data'), once(child, 'close')]);
    const found = child.pid === undefined ? undefined : await systemProcessTable().find(child.pid);
    if (!found) throw new Error("the group's network namespace could not be made");
    const { pid, boot, started } = found;
    const { link, address } = await addLink(pid);
    const network = { holder: { pid, boot, started }, address };
    await record(network);
    await wire(context, pid, link, address);
    await new Promise<void>((resolve) => child.stdin.end('\n', resolve));
    return network;
  } finally {
    child.stdin.destroy();
    child.stdout.destroy();
    child.unref();
  }
}

export async function isHeld({ holder }: RoutedNetwork): Promise<boolean> {
  return isSameProcess(holder, await systemProcessTable().find(holder.pid));
}

export async function tearDownRoutedNetwork(network: RoutedNetwork, allocId: string): Promise<void> {
  const isOwn = (line: string): boolean => line.split(/[ "]/).includes(tagOf(allocId));
  const lines = (await runTool('iptables-save', [])).split('\n');
  const undoing = lines
    .filter((line) => /^(\*|COMMIT)/.test(line) || isOwn(line))
    .map((line) => line.replace(/^-A/, '-D'));
  if (lines.some(isOwn)) await applyRules(`${undoing.join('\n')}\n`);
  if (await isHeld(network)) sendSignal(network.holder.pid, 'SIGKILL');
}
