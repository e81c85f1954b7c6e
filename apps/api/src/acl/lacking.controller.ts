import { Controller, Delete, Get, Param, Put } from '@nestjs/common';
import { HttpError, quote, unsupported } from '../http/index.js';
import { AclStore } from './acl-store.js';

const LACKING: readonly (readonly [RegExp, string])[] = [
  [/^auth-methods?(\/|$)/, 'auth methods'],
  [/^binding-rules?(\/|$)/, 'binding rules'],
  [/^(login$|oidc\/)/, 'logging in through auth methods'],
  [/^token\/onetime\//, 'one-time tokens'],
  [/^identity\//, 'client introduction tokens'],
];

/** Takes every other route under `acl/`, whose answer depends on whether ACLs are on. */
@Controller('v1/acl')
export class LackingController {
  constructor(private readonly store: AclStore) {}

  @Get('*')
  get(@Param('*') route: string): never {
    this.store.assertOn();
    const feature = LACKING.find(([pattern]) => pattern.test(route))?.[1];
    throw feature ? unsupported(feature) : new HttpError(404, `Drover has no such route: ${quote(`/v1/acl/${route}`)}`);
  }

  @Put('*')
  put(@Param('*') route: string): never {
    return this.get(route);
  }

  @Delete('*')
  remove(@Param('*') route: string): never {
    return this.get(route);
  }
}
