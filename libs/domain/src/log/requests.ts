import { z } from 'zod';
import { deliverySchema } from '../inbox/model.js';
import { decode, type Current } from '../schema/decode.js';
import { id, instant } from '../schema/fields.js';
import { family, record, type ValueOf } from '../schema/versioned.js';
import { commands } from '../state/commands.js';
import { refuse, type Refusal } from '../state/result.js';

/** The furthest ahead that a command may expire. It bounds how many ids the state keeps. */
export const MAX_COMMAND_LIFE_MS = 120_000;

const requestKinds = [
  record('request', 1, {
    id,
    expiry: instant,
    actor: z.string(),
    command: commands.schema,
    delivery: deliverySchema.optional(),
  }),
];
const requests = family('request', requestKinds);

/** One record of the `commands` topic. A repeat has the same id and expiry. */
export type Request = ValueOf<typeof requestKinds>;

export function encodeRequest(request: Request, level?: number): string {
  const command = commands.stamp(request.command, level);
  return JSON.stringify(Object.assign(requests.stamp(request, level), { command }));
}

export function decodeRequest(text: string): Current<Request> {
  return decode(requests.schema, text);
}

/** An id is remembered only until its expiry, so a request outside that window could not be made to act once. */
export function refuseUntimely({ expiry }: Request, nowMs: number): Refusal | null {
  if (expiry >= nowMs && expiry <= nowMs + MAX_COMMAND_LIFE_MS) return null;
  const problem =
    expiry < nowMs ? 'expired before the writer came to it' : "expires too far ahead of the writer's clock";
  return refuse(
    'internal',
    `The request ${problem}, and changed nothing. If this lasts, compare the services' clocks.`,
  );
}

const AGENTS_COMMANDS: ReadonlySet<string> = new Set(['RegisterNode', 'ReportAllocations', 'ReportStore']);

/** Agents go first, so that a flood of writes costs no node and no task. The inbox's messages keep their order. */
export function goesFirst({ command, delivery }: Pick<Request, 'command' | 'delivery'>): boolean {
  return !delivery && AGENTS_COMMANDS.has(command.type);
}
