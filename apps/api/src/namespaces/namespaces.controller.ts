import { Controller, Delete, Get, Param, Put } from '@nestjs/common';
import { z } from 'zod';
import { DEFAULT_POOL, lenient, type Namespace } from '#libs/domain';
import { each, readPage, Reads, type Json } from '../access/index.js';
import { badRequest, Call, found, Incoming } from '../http/index.js';
import { SharedWrites } from '../regions/index.js';
import { checkSame, labels, names, note, notSupported, text } from '../wire/fields.js';
import { indexesOf, type Wire } from '../wire/values.js';

export const namespaceBody = lenient({
  Name: text,
  Description: note(text),
  Meta: labels,
  Quota: notSupported('quotas'),
  Capabilities: notSupported("a namespace's capabilities"),
  NodePoolConfiguration: lenient({
    Default: text,
    // Left out, it allows every pool; empty, none but the default.
    Allowed: z.array(z.string().min(1)).optional(),
    Denied: names,
  }).optional(),
  VaultConfiguration: notSupported('Vault'),
  ConsulConfiguration: notSupported('Consul'),
  RequiredExtraClaims: notSupported('workload identities'),
  OptionalExtraClaims: notSupported('workload identities'),
});

function namespaceShape(namespace: Namespace): Wire {
  const { name: Name, description: Description, meta: Meta, pools } = namespace;
  const NodePoolConfiguration = pools ? { Default: pools.default, Allowed: pools.allowed, Denied: pools.denied } : null;
  const unset = { Quota: '', Capabilities: null, ConsulConfiguration: null, VaultConfiguration: null, Hash: null };
  return { Name, Description, Meta, ...unset, NodePoolConfiguration, ...indexesOf(namespace) };
}

@Controller('v1')
export class NamespacesController {
  constructor(
    private readonly reads: Reads,
    private readonly writes: SharedWrites,
  ) {}

  @Get('namespaces')
  list(@Incoming() call: Call): Promise<Json> {
    return this.reads.stored(call, (reader) =>
      readPage(
        reader,
        call.query,
        { table: 'namespaces' },
        each(({ row }) => namespaceShape(row)),
      ),
    );
  }

  @Get('namespace/:name')
  get(@Incoming() call: Call, @Param('name') name: string): Promise<Json> {
    return this.reads.stored(call, async (reader) =>
      namespaceShape(found(await reader.get('namespaces', name), 'namespace').row),
    );
  }

  @Put(['namespace', 'namespace/:name'])
  async apply(@Incoming() call: Call, @Param('name') inPath?: string): Promise<void> {
    const body = call.body(namespaceBody);
    const name = inPath ?? body.Name;
    if (!name) throw badRequest('A namespace needs a Name');
    checkSame('Name', body.Name, name);
    const { Description: description, Meta: meta, NodePoolConfiguration: rules } = body;
    const pools = rules && {
      default: rules.Default || DEFAULT_POOL,
      allowed: rules.Allowed ?? null,
      denied: rules.Denied,
    };
    await this.writes.apply(call, { type: 'ApplyNamespace', name, description, meta, pools });
  }

  @Delete('namespace/:name')
  async remove(@Incoming() call: Call, @Param('name') name: string): Promise<void> {
    await this.writes.remove(call, { kind: 'namespace', name });
  }
}
