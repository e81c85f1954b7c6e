import { Controller, Delete, Get, Param, Put } from '@nestjs/common';
import { ANONYMOUS_POLICY, policiesOf, type Policy, type State } from '#libs/domain';
import type { Json } from '../access/index.js';
import { Call, denied, found, Incoming } from '../http/index.js';
import { checkSame } from '../wire/fields.js';
import { AclStore } from './acl-store.js';
import { policyBody } from './bodies.js';
import { pageOf, policyShape, policyStub } from './shape.js';

function ownPolicies(state: State, { caller }: Call): Policy[] {
  const anonymous = {
    management: false,
    policies: caller?.name === 'anonymous' ? [ANONYMOUS_POLICY] : [],
    roleIds: [],
  };
  return policiesOf(state, caller?.token ?? anonymous);
}

@Controller('v1/acl')
export class PoliciesController {
  constructor(private readonly store: AclStore) {}

  @Get('policies')
  list(@Incoming() call: Call): Promise<Json> {
    return this.store.read(call, (state) => {
      const policies = call.acl.isManagement ? state.aclPolicies.all() : ownPolicies(state, call);
      return pageOf(call.query, policies, ({ name }) => name, policyStub);
    });
  }

  @Get('policy/self')
  own(@Incoming() call: Call): Promise<Json> {
    return this.store.read(call, (state) =>
      pageOf(call.query, ownPolicies(state, call), ({ name }) => name, policyStub),
    );
  }

  @Get('policy/:name')
  get(@Incoming() call: Call, @Param('name') name: string): Promise<Json> {
    return this.store.read(call, (state) => {
      if (!call.acl.isManagement && !ownPolicies(state, call).some((own) => own.name === name)) throw denied();
      return policyShape(found(state.aclPolicies.get(name), 'ACL policy'));
    });
  }

  @Put('policy/:name')
  apply(@Incoming() call: Call, @Param('name') name: string): Promise<string | undefined> {
    return this.store.shared(call, async () => {
      const { Name, Description: description, Rules: source } = call.body(policyBody);
      checkSame('Name', Name, name);
      // Loaded on first use, with the HCL parser, which most servers never need.
      const { parseRules } = await import('./parse-rules.js');
      return this.store.send(call, {
        type: 'ApplyAclPolicy',
        policy: { name, description, source, rules: parseRules(source) },
      });
    });
  }

  @Delete('policy/:name')
  remove(@Incoming() call: Call, @Param('name') id: string): Promise<string | undefined> {
    return this.store.shared(call, () => this.store.send(call, { type: 'DeleteAclObject', kind: 'policy', id }));
  }
}
