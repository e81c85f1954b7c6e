import { hostname } from 'node:os';
import { Controller, Get } from '@nestjs/common';
import { Call, Incoming } from '../http/index.js';
import type { Wire } from '../wire/values.js';
import { memberShape, peerMember } from './members.js';
import { Server } from './server.js';

function addressOf({ serverAddress: { host, port } }: Call): string {
  return `${host.includes(':') ? `[${host}]` : host}:${port}`;
}

/** Any API instance takes writes, so each presents itself to Nomad's clients as the one server, and the leader. */
@Controller('v1')
export class StatusController {
  constructor(private readonly server: Server) {}

  @Get('status/leader')
  async leader(@Incoming() call: Call): Promise<string> {
    await this.server.assertReady();
    return call.json(addressOf(call));
  }

  @Get('status/peers')
  peers(@Incoming() call: Call): string[] {
    return [addressOf(call)];
  }

  @Get('regions')
  regions(): string[] {
    return this.server.peers.regions;
  }

  @Get('agent/health')
  async health(): Promise<Wire> {
    await this.server.assertReady();
    return { server: { ok: true, message: 'ok' } };
  }

  @Get('agent/members')
  async members(@Incoming() call: Call): Promise<Wire> {
    const { peers } = this.server;
    const others = await Promise.all(peers.names.map((region) => peerMember(peers, region, call.caller?.secret)));
    return {
      ServerName: hostname(),
      ServerRegion: this.server.region,
      ServerDC: '',
      Members: [this.member(call), ...others],
    };
  }

  @Get('agent/self')
  self(@Incoming() call: Call): Wire {
    const { region, version } = this.server;
    return {
      config: {
        Region: region,
        NodeName: hostname(),
        Version: { Version: version },
        ACL: { Enabled: call.caller !== undefined },
        UI: { Enabled: true, ShowCLIHints: true },
      },
      member: this.member(call),
      stats: this.server.stats(),
    };
  }

  private member({ serverAddress: { host, port } }: Call): Wire {
    const { region, version } = this.server;
    return memberShape({ name: `${hostname()}.${region}`, region, host, port, version }, 'alive');
  }
}
