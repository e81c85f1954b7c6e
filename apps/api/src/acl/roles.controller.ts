import { randomUUID } from 'node:crypto';
import { Controller, Delete, Get, Param, Put } from '@nestjs/common';
import { roleNamed, rolesOf, type Role, type State } from '#libs/domain';
import type { Json } from '../access/index.js';
import { badRequest, Call, denied, found, Incoming } from '../http/index.js';
import { checkSame } from '../wire/fields.js';
import type { Wire } from '../wire/values.js';
import { AclStore } from './acl-store.js';
import { roleBody } from './bodies.js';
import { pageOf, roleShape } from './shape.js';

function visibleRoles(state: State, { acl, caller }: Call): Role[] {
  return acl.isManagement ? state.aclRoles.all() : rolesOf(state, caller?.token ?? { roleIds: [] });
}

function show(state: State, call: Call, role: Role | undefined): Wire {
  if (!call.acl.isManagement && !(role && visibleRoles(state, call).includes(role))) throw denied();
  return roleShape(state, found(role, 'ACL role'));
}

@Controller('v1/acl')
export class RolesController {
  constructor(private readonly store: AclStore) {}

  @Get('roles')
  list(@Incoming() call: Call): Promise<Json> {
    return this.store.read(call, (state) =>
      pageOf(
        call.query,
        visibleRoles(state, call),
        ({ id }) => id,
        (role) => roleShape(state, role),
      ),
    );
  }

  @Get('role/name/:name')
  named(@Incoming() call: Call, @Param('name') name: string): Promise<Json> {
    return this.store.read(call, (state) => show(state, call, roleNamed(state, name)));
  }

  @Get('role/:id')
  get(@Incoming() call: Call, @Param('id') id: string): Promise<Json> {
    return this.store.read(call, (state) => show(state, call, state.aclRoles.get(id)));
  }

  @Put(['role', 'role/:id'])
  apply(@Incoming() call: Call, @Param('id') inPath?: string): Promise<string | undefined> {
    const { store } = this;
    return store.shared(call, async () => {
      const { ID, Name: name, Description: description, Policies } = call.body(roleBody);
      if (inPath) checkSame('ID', ID, inPath);
      if (!name) throw badRequest('A role needs a Name');
      const known = inPath ?? ID;
      const role = {
        id: known || randomUUID(),
        name,
        description,
        policies: [...new Set(Policies.map(({ Name }) => Name))],
      };
      await store.send(call, { type: 'ApplyAclRole', role, isNew: !known });
      return call.json(roleShape(store.state, found(store.state.aclRoles.get(role.id), 'ACL role')));
    });
  }

  @Delete('role/:id')
  remove(@Incoming() call: Call, @Param('id') id: string): Promise<string | undefined> {
    return this.store.shared(call, () => this.store.send(call, { type: 'DeleteAclObject', kind: 'role', id }));
  }
}
