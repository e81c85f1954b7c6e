import { subscribe } from 'node:diagnostics_channel';
import { beforeAll, expect, jest, test } from '@jest/globals';
import type { FastifyInstance } from 'fastify';
import { Query } from '../../../apps/api/src/http/query.js';
import type { Answer, Stack } from '../testing/api.js';

type Json = Answer['json'];

/** What any route may look at, whether or not it matters there. */
const READ_BY_SHARED_CODE = ['index', 'wait', 'stale', 'at', 'namespace'];

export function openApi(stack: Stack): void {
  const routed = new Set<string>();
  subscribe('fastify.initialization', (message) =>
    (message as { fastify: FastifyInstance }).fastify.addHook('onRoute', ({ method, url }) => {
      const path = url.replaceAll(/:(\w+)/g, '{$1}').replace('*', '{path}');
      for (const each of [method].flat()) if (each !== 'HEAD') routed.add(`${each} ${path}`);
    }),
  );
  let document: Json;
  let operations: Json[];
  beforeAll(async () => {
    document = await stack.api.read('openapi.json');
    operations = Object.entries<Json>(document.paths).flatMap(([path, item]) =>
      Object.entries<Json>(item).map(([verb, operation]) => ({ ...operation, method: verb.toUpperCase(), path })),
    );
  });

  test("has exactly the router's routes (add yours in apps/api/src/openapi)", () => {
    expect(operations.map(({ method, path }) => `${method} ${path}`).sort()).toEqual([...routed].sort());
  });

  test('is also served at the root', async () => {
    expect(await (await fetch(`http://127.0.0.1:${stack.api.running.port}/openapi.json`)).json()).toEqual(document);
  });

  test('gives each route a summary, a permission and a name of its own, and refers only to what it holds', () => {
    expect(operations.filter((each) => !each.summary || !each['x-permission'])).toEqual([]);
    expect(document.paths['/v1/job/{id}/plan'].post['x-permission']).toBe('namespace:submit-job|plan-job');
    expect(new Set(operations.map(({ operationId }) => operationId)).size).toBe(operations.length);
    for (const [, path] of JSON.stringify(document).matchAll(/"\$ref":"#\/([^"]+)"/g)) {
      expect(path!.split('/').reduce((part, key) => part?.[key], document)).toBeDefined();
    }
  });

  test('shows the schemas that validate, as the AsyncAPI document does', async () => {
    const { schemas } = document.components;
    expect(schemas.JobsRequest.properties.Job).toEqual({ $ref: '#/components/schemas/Job' });
    expect(schemas.FleetRequest.properties.NodePools.maxItems).toBe(100);
    const { components } = await stack.api.read('asyncapi.json');
    expect(JSON.stringify(components.messages['drover.job.register'])).toContain('#/components/schemas/Job');
    for (const job of [schemas.Job, components.schemas.Job]) expect(job.properties.TaskGroups.maxItems).toBe(256);
  });

  test('names every parameter that a route reads, and every status that it gives for odd names', async () => {
    const spies = (['text', 'flag', 'all'] as const).map((reader) => jest.spyOn(Query.prototype, reader));
    const undocumented: string[] = [];
    for (const { method, path, parameters, responses, requestBody } of operations) {
      if (method === 'POST' || !path.startsWith('/v1/') || /event\/stream|snapshot|verify|fleet$/.test(path)) continue;
      for (const name of ['default', '__proto__', '%00']) {
        for (const spy of spies) spy.mockClear();
        const route = path.slice('/v1/'.length).replaceAll(/\{\w+\}/g, name);
        const { status } = await stack.api.send(method, route, requestBody && {});
        const known = [...READ_BY_SHARED_CODE, ...parameters.map((parameter: Json) => parameter.name)];
        const read = spies.flatMap((spy) => spy.mock.calls.map(([parameter]) => parameter));
        const strays = [...read.filter((each) => !known.includes(each)), ...(responses[status] ? [] : [status])];
        undocumented.push(...strays.map((stray) => `${method} ${path}: ${stray}`));
      }
    }
    jest.restoreAllMocks();
    expect([...new Set(undocumented)]).toEqual([]);
  });
}
