import 'reflect-metadata';
import { createServer, type IncomingMessage, type RequestListener } from 'node:http';
import type { DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import type { Logger } from 'pino';
import { NestLogger } from '#libs/log';
import { SecureServer } from '../tls/secure-server.js';
import { readBytes, readJson } from './body.js';
import { isForUi, keepBrowsersOut, type Identity } from './browsers.js';
import { PlainTextErrors, sendError } from './error-filter.js';
import { badRequest } from './errors.js';
import { hook, type Step } from './hook.js';
import { escapeJobId } from './job-paths.js';
import { letRequestsDieYoung } from './nest-internals.js';
import { Query } from './query.js';

/** Node's limit for a request's head, so that the router never takes a long name for an unknown route. */
const MAX_PATH_PARAMETER_LENGTH = 16 * 1024;
/** The time to send a request. Waiting for its answer is not limited by this. */
const REQUEST_TIMEOUT_MS = 120_000;
/** Longer than load balancers keep an idle connection, so that they are the ones to close it. */
const KEEP_ALIVE_MS = 72_000;
/** Their handlers get the bytes, and answer a malformed body in their own way. */
const RAW_ROUTES: ReadonlySet<string> = new Set(['/v1/inbox']);

/** Nomad treats PUT and POST alike, so `@Put` serves both, and answers 200 to both. */
class PutOrPostAdapter extends FastifyAdapter {
  override put(...route: Parameters<FastifyAdapter['put']>): ReturnType<FastifyAdapter['put']> {
    this.post(...route);
    return super.put(...route);
  }
}

function checkHead(request: FastifyRequest, reply: FastifyReply, identity: Identity): void {
  keepBrowsersOut(request, reply, identity);
  // Fastify would refuse a malformed one.
  delete request.raw.headers['content-type'];
  // Checked here, so that a write is not refused for it after the fact.
  new Query(request.url).flag('pretty');
  if (Object.values(request.params ?? {}).includes('') && !request.is404 && !isForUi(request)) {
    throw badRequest('The path lacks a name or an ID');
  }
}

function applyWireRules(fastify: FastifyInstance, identity: Identity): void {
  fastify.decorateRequest('pass', undefined);
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser('*', (request: FastifyRequest) =>
    (RAW_ROUTES.has(request.routeOptions.url ?? '') ? readBytes : readJson)(request.raw),
  );
  fastify.addHook(
    'onRequest',
    hook((request, reply) => checkHead(request, reply, identity)),
  );
}

interface ApplicationOptions {
  readonly identity: Identity;
  /** Sees each request once its body is read, and may answer it in place of its handler. */
  readonly divert: Step;
  /** Sees each request before it is routed. */
  readonly intercept: (route: RequestListener) => RequestListener;
  readonly logger: Logger;
}

/** A Nest application that follows Nomad's wire rules. Controllers spell their whole path, `v1/...`. */
export async function createApplication(
  module: DynamicModule,
  { identity, divert, intercept, logger }: ApplicationOptions,
): Promise<NestFastifyApplication> {
  letRequestsDieYoung();
  const { tls } = identity;
  const timeouts = { requestTimeout: REQUEST_TIMEOUT_MS, keepAliveTimeout: KEEP_ALIVE_MS };
  const adapter = new PutOrPostAdapter({
    ...timeouts,
    serverFactory: (route: RequestListener) =>
      Object.assign(tls ? new SecureServer(tls, intercept(route)) : createServer(intercept(route)), timeouts),
    forceCloseConnections: true,
    rewriteUrl: ({ url = '/' }: IncomingMessage) => escapeJobId(url),
    routerOptions: { maxParamLength: MAX_PATH_PARAMETER_LENGTH },
    frameworkErrors: (error: Error, _request: FastifyRequest, reply: FastifyReply) =>
      sendError(reply, badRequest(error.message)),
  });
  const fastify = adapter.getInstance<FastifyInstance>();
  applyWireRules(fastify, identity);
  fastify.addHook('preHandler', hook(divert));
  const application = await NestFactory.create<NestFastifyApplication>(module, adapter, {
    bodyParser: false,
    abortOnError: false,
    logger: new NestLogger(logger),
  });
  return application.useGlobalFilters(new PlainTextErrors(logger));
}
