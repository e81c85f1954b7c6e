import { z } from 'zod';
import { decode } from '#libs/domain';
import type { Peers } from '../regions/index.js';
import type { Wire } from '../wire/values.js';

/** Someone is waiting at a terminal. */
const MEMBER_PATIENCE_MS = 5_000;

const selfAnswer = z.object({
  member: z.object({ Name: z.string(), Addr: z.string(), Port: z.number(), Tags: z.object({ build: z.string() }) }),
});

interface Member {
  readonly name: string;
  readonly region: string;
  readonly host: string;
  readonly port: number;
  readonly version: string;
}

export function memberShape({ name, region, host, port, version }: Member, status: 'alive' | 'failed'): Wire {
  const Tags = { role: 'nomad', region, dc: '', build: version, raft_vsn: '', port: String(port) };
  return { Name: name, Addr: host, Port: port, Status: status, Tags };
}

/** As the peer presents itself, since the CLI compares that with its `status/leader`. */
export async function peerMember(peers: Peers, region: string, secret: string | undefined): Promise<Wire> {
  try {
    const text = await peers.read(region, { url: '/v1/agent/self', patienceMs: MEMBER_PATIENCE_MS }, secret);
    const { Name: name, Addr: host, Port: port, Tags } = decode(selfAnswer, text).member;
    return memberShape({ name, region, host, port, version: Tags.build }, 'alive');
  } catch {
    const url = peers.urlOf(region);
    const port = Number(url.port) || (url.protocol === 'https:' ? 443 : 80);
    return memberShape({ name: `${url.hostname}.${region}`, region, host: url.hostname, port, version: '' }, 'failed');
  }
}
