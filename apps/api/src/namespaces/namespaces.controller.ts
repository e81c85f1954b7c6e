import { Controller, Delete, Get, Param, Put } from '@nestjs/common';
import { lenient, type Namespace } from '#libs/domain';
import { each, readPage, Reads, Writes } from '../access/index.js';
import { badRequest, Call, found, Incoming } from '../http/index.js';
import { checkSame, labels, note, notSupported, text } from '../wire/fields.js';
import { indexesOf, type Wire } from '../wire/values.js';

const namespaceBody = lenient({
  Name: text,
  Description: note(text),
  Meta: labels,
  Quota: notSupported('quotas'),
  Capabilities: notSupported("a namespace's capabilities"),
  NodePoolConfiguration: notSupported("a namespace's node pool configuration"),
  VaultConfiguration: notSupported('Vault'),
  ConsulConfiguration: notSupported('Consul'),
  RequiredExtraClaims: notSupported('workload identities'),
  OptionalExtraClaims: notSupported('workload identities'),
});

function namespaceShape(namespace: Namespace): Wire {
  const { name: Name, description: Description, meta: Meta } = namespace;
  return { Name, Description, Meta, Quota: '', Capabilities: null, ...indexesOf(namespace) };
}

@Controller('v1')
export class NamespacesController {
  constructor(
    private readonly reads: Reads,
    private readonly writes: Writes,
  ) {}

  @Get('namespaces')
  list(@Incoming() call: Call): Promise<string> {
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
  get(@Incoming() call: Call, @Param('name') name: string): Promise<string> {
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
    await this.writes.send(call, { type: 'ApplyNamespace', name, description: body.Description, meta: body.Meta });
  }

  @Delete('namespace/:name')
  async remove(@Incoming() call: Call, @Param('name') name: string): Promise<void> {
    await this.writes.send(call, { type: 'DeleteNamespace', name });
  }
}
