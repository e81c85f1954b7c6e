import { randomUUID } from 'node:crypto';
import { Controller, Delete, Get, Inject, Param, Put } from '@nestjs/common';
import { ANONYMOUS_POLICY } from '#libs/domain';
import { Reads, type Json } from '../access/index.js';
import { badRequest, Call, denied, found, Incoming, unsupported } from '../http/index.js';
import { OPTIONS, type ApiOptions } from '../options.js';
import { checkSame } from '../wire/fields.js';
import { AclStore } from './acl-store.js';
import { bootstrapBody, expiryOf, termsOf, tokenBody } from './bodies.js';
import { hashOf } from './callers.js';
import { pageOf, tokenShape, tokenStub } from './shape.js';

const CLIENT = { SecretID: '', Type: 'client', Global: false };
const DISABLED = { ...CLIENT, AccessorID: 'acls-disabled', Name: 'ACLs disabled token', Policies: null };
const ANONYMOUS = { ...CLIENT, AccessorID: 'anonymous', Name: 'Anonymous Token', Policies: [ANONYMOUS_POLICY] };

@Controller('v1/acl')
export class TokensController {
  constructor(
    @Inject(OPTIONS) private readonly options: ApiOptions,
    private readonly store: AclStore,
    private readonly reads: Reads,
  ) {}

  @Put('bootstrap')
  async bootstrap(@Incoming() call: Call): Promise<Json> {
    const { store } = this;
    store.assertOn();
    const secret = call.optionalBody(bootstrapBody).BootstrapSecret || randomUUID();
    if (store.isFollower) return store.relayForSecret(call);
    const identity = { accessorId: randomUUID(), secretHash: hashOf(secret) };
    await store.bootstrap(call, { type: 'BootstrapAcl', ...identity, resetIndex: this.options.aclResetIndex ?? null });
    return this.describe(call, identity.accessorId, secret);
  }

  @Get('tokens')
  list(@Incoming() call: Call): Promise<Json> {
    const onlyGlobal = call.query.flag('global');
    return this.store.read(call, (state) => {
      const tokens = state.aclTokens.all().filter((token) => token.global || !onlyGlobal);
      return pageOf(
        call.query,
        tokens,
        ({ accessorId }) => accessorId,
        (token) => tokenStub(state, token),
      );
    });
  }

  @Get('token/self')
  self(@Incoming() call: Call): Promise<Json> {
    return this.reads.live(call, (state) => {
      const { caller } = call;
      if (!caller) return DISABLED;
      return caller.token ? tokenShape(state, caller.token, caller.secret) : ANONYMOUS;
    });
  }

  @Get('token/:id')
  get(@Incoming() call: Call, @Param('id') id: string): Promise<Json> {
    return this.store.read(call, (state) => {
      const isOwn = call.caller?.token?.accessorId === id;
      if (!isOwn && !call.acl.isManagement) throw denied();
      return tokenShape(state, found(state.aclTokens.get(id), 'ACL token'), isOwn ? call.caller?.secret : '');
    });
  }

  @Put('token')
  async create(@Incoming() call: Call): Promise<string | undefined> {
    const { store } = this;
    store.assertOn();
    const body = call.body(tokenBody);
    if (body.AccessorID) return this.update(call, body.AccessorID);
    if (body.SecretID) throw unsupported("choosing a token's secret, except at bootstrap,");
    const global = body.Global ?? false;
    if (global && store.isFollower) return store.relayForSecret(call);
    const [accessorId, secret] = [randomUUID(), randomUUID()];
    const settings = { ...termsOf(store.state, body), ...expiryOf(body), global };
    await store.send(call, { type: 'CreateAclToken', accessorId, secretHash: hashOf(secret), ...settings });
    return this.describe(call, accessorId, secret);
  }

  @Put('token/onetime')
  oneTime(): never {
    this.store.assertOn();
    throw unsupported('one-time tokens');
  }

  @Put('token/:id')
  update(@Incoming() call: Call, @Param('id') accessorId: string): Promise<string | undefined> {
    const { store } = this;
    return this.atHome(call, accessorId, async () => {
      const body = call.body(tokenBody);
      checkSame('AccessorID', body.AccessorID, accessorId);
      const { global, secretHash, createTimeMs, expiresAtMs } = found(
        store.state.aclTokens.get(accessorId),
        'ACL token',
      );
      const { lifeMs, expiresAtMs: atMs } = expiryOf(body);
      const expiry = atMs ?? (lifeMs === null ? expiresAtMs : createTimeMs + lifeMs);
      if ((body.Global ?? global) !== global) throw badRequest('A token cannot change between global and local');
      if (expiry !== expiresAtMs) throw badRequest("A token's expiry cannot change");
      if (body.SecretID && hashOf(body.SecretID) !== secretHash) throw badRequest("A token's secret cannot change");
      await store.send(call, { type: 'UpdateAclToken', accessorId, ...termsOf(store.state, body) });
      return this.describe(call, accessorId, body.SecretID);
    });
  }

  @Delete('token/:id')
  remove(@Incoming() call: Call, @Param('id') id: string): Promise<string | undefined> {
    return this.atHome(call, id, () => this.store.send(call, { type: 'DeleteAclObject', kind: 'token', id }));
  }

  /** A local token is written here, and any other in the authoritative region. */
  private atHome(
    call: Call,
    accessorId: string,
    write: () => Promise<string | undefined>,
  ): Promise<string | undefined> {
    return this.store.state.aclTokens.get(accessorId)?.global === false ? write() : this.store.shared(call, write);
  }

  private describe(call: Call, accessorId: string, secret: string): string {
    const { state } = this.store;
    return call.json(tokenShape(state, found(state.aclTokens.get(accessorId), 'ACL token'), secret));
  }
}
