import type { z } from 'zod';
import { jobInputSchema } from '#libs/domain';
import { OPEN } from '../acl/needs.js';
import { ROUTES } from '../acl/routes.js';
import { jsonSchemaOf } from '../wire/json-schema.js';
import type { Wire } from '../wire/values.js';
import { ACCESS, EVENTS, NAMESPACES, OPERATOR, STATUS, VARIABLES } from './cluster-operations.js';
import { ALLOCATIONS, DEPLOYMENTS, EVALUATIONS, JOBS, SERVICES } from './job-operations.js';
import { CLIENT, DRAINS, NODES, POOLS } from './node-operations.js';
import type { Operation, Operations } from './operation.js';
import { EVERYWHERE } from './parameters.js';
import { ERROR_RESPONSES, responsesOf } from './responses.js';

const BY_TAG: Readonly<Record<string, Operations>> = {
  Jobs: JOBS,
  Allocations: ALLOCATIONS,
  Tasks: CLIENT,
  Evaluations: EVALUATIONS,
  Deployments: DEPLOYMENTS,
  Services: SERVICES,
  Nodes: NODES,
  Drains: DRAINS,
  Pools: POOLS,
  Namespaces: NAMESPACES,
  Variables: VARIABLES,
  Access: ACCESS,
  Events: EVENTS,
  Operator: OPERATOR,
  Status: STATUS,
};

const DESCRIPTION =
  "Nomad's HTTP API, and Drover's own routes. A body is JSON under any Content-Type. Its keys match in any case, null " +
  'counts as absent, and durations are in nanoseconds. PUT and POST do the same. With ACLs on, x-permission says what ' +
  "a token needs. Answers have Nomad's shapes, which are not described here.";

const schemaOf = (schema: z.ZodType): Wire => jsonSchemaOf(schema, 'draft-2020-12');

/** `/v1/job/{id}/plan` gives `JobIdPlan`. */
function nameOf(path: string): string {
  const words = path.replace(/^\/v1\//, '').match(/[a-z]+/g) ?? [];
  return (
    words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join('') +
    (path.startsWith('/v1/') ? '' : 'AtRoot')
  );
}

function parametersOf(path: string, { query }: Operation): Wire[] {
  const inPath = path.split('/').filter((segment) => segment.startsWith('{'));
  return [
    ...inPath.map((segment) => ({
      name: segment.slice(1, -1),
      in: 'path',
      required: true,
      schema: { type: 'string', minLength: 1 },
    })),
    ...Object.entries({ ...query, ...EVERYWHERE }).map(([name, parameter]) => ({ name, in: 'query', ...parameter })),
  ];
}

function accessTo(route: string): Wire {
  const need = ROUTES[route];
  if (need === OPEN) return { 'x-permission': 'none', security: [] };
  return need ? { 'x-permission': need.text, description: `With ACLs on, it needs: ${need.text}.` } : {};
}

export function openApiDocument(version: string): Wire {
  const paths: Record<string, Wire> = {};
  const bodyNames = new Map<z.ZodType, string>();
  const requestBodyOf = (path: string, { body, optionalBody }: Operation): Wire | undefined => {
    const schema = body ?? optionalBody;
    if (!schema) return undefined;
    if (!bodyNames.has(schema)) bodyNames.set(schema, `${nameOf(path)}Request`);
    const $ref = `#/components/schemas/${bodyNames.get(schema)}`;
    return { required: body !== undefined, content: { 'application/json': { schema: { $ref } } } };
  };

  for (const [tag, operations] of Object.entries(BY_TAG)) {
    for (const [route, operation] of Object.entries(operations)) {
      const [method = '', pattern = ''] = route.split(' ');
      const path = pattern.replaceAll(/:(\w+)/g, '{$1}').replace('*', '{path}');
      const described = {
        summary: operation.summary,
        tags: [tag],
        ...accessTo(route),
        parameters: parametersOf(path, operation),
        requestBody: requestBodyOf(path, operation),
        responses: responsesOf(route, operation),
      };
      for (const verb of method === 'PUT' ? ['put', 'post'] : [method.toLowerCase()]) {
        paths[path] = { ...paths[path], [verb]: { operationId: verb + nameOf(path), ...described } };
      }
    }
  }

  return {
    openapi: '3.1.0',
    info: { title: 'Drover', version, description: DESCRIPTION },
    servers: [{ url: '/' }],
    tags: Object.keys(BY_TAG).map((name) => ({ name })),
    security: [{ token: [] }, { bearer: [] }, {}],
    paths,
    components: {
      schemas: {
        Job: schemaOf(jobInputSchema),
        ...Object.fromEntries([...bodyNames].map(([schema, name]) => [name, schemaOf(schema)])),
      },
      responses: ERROR_RESPONSES,
      securitySchemes: {
        token: { type: 'apiKey', in: 'header', name: 'X-Nomad-Token' },
        bearer: { type: 'http', scheme: 'bearer' },
      },
    },
  };
}
