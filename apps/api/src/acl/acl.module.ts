import { Module } from '@nestjs/common';
import { AclStore } from './acl-store.js';
import { Guard } from './guard.js';
import { LackingController } from './lacking.controller.js';
import { PoliciesController } from './policies.controller.js';
import { RolesController } from './roles.controller.js';
import { TokensController } from './tokens.controller.js';

@Module({
  controllers: [PoliciesController, RolesController, TokensController, LackingController],
  providers: [AclStore, Guard],
})
export class AclModule {}
