import type { z } from 'zod';
import type { Parameters } from './parameters.js';

/** What the document says of one route. */
export interface Operation {
  readonly summary: string;
  readonly query?: Parameters;
  /** The schema that its handler checks the body with. */
  readonly body?: z.ZodType;
  /** The same, for a body that may be left out. */
  readonly optionalBody?: z.ZodType;
  /** What success looks like, unless it is a 200 with JSON. */
  readonly answers?:
    'nothing' | 'text' | 'bytes' | 'gzip' | 'frames' | 'metrics' | 'websocket' | 'variable' | 'redirect' | 'refusal';
}

/** By method and path, as the router spells them. PUT stands for POST too, and GET for HEAD. */
export type Operations = Readonly<Record<string, Operation>>;
