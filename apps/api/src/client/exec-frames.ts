// Nomad's wire format for exec: the request's parameters, and one JSON object to a frame.
import { z } from 'zod';
import { terminalCells, type ExecSize } from '#libs/client';
import { describeIssues, lenient } from '#libs/domain';
import { badRequest, parseJson, type Query } from '../http/index.js';

export interface ExecRequest {
  readonly task: string;
  readonly command: string[];
  readonly tty: boolean;
  /** The first frame is a greeting, as from a browser, which cannot set a header for its token. */
  readonly greets: boolean;
}

export interface InputFrame {
  readonly data: Buffer;
  readonly close: boolean;
  readonly size: ExecSize | null;
}

const word = z.string().refine((text) => !text.includes('\0'), 'may not hold a NUL character');
const commandSchema = z.array(word).refine(([program]) => Boolean(program), 'must name a program');
const greetingSchema = lenient({ version: z.literal(1), auth_token: z.string().default('') });
const inputSchema = lenient({
  stdin: lenient({ data: z.base64().optional(), close: z.boolean().optional() }).optional(),
  tty_size: lenient({ height: terminalCells.optional(), width: terminalCells.optional() }).optional(),
});

function parse<Value>(schema: z.ZodType<Value>, json: Buffer, what: string): Value {
  const parsed = schema.safeParse(parseJson(json, what));
  if (parsed.success) return parsed.data;
  throw badRequest(`${what} is invalid: ${describeIssues(parsed.error)[0]}`);
}

export function parseExecRequest(query: Query): ExecRequest {
  const [task, words] = [query.text('task'), query.text('command')];
  if (task === undefined) throw badRequest('must provide task name');
  if (words === undefined) throw badRequest('must provide a command, as a JSON array such as ["ls","-l"]');
  const command = parse(commandSchema, Buffer.from(words), 'The command');
  return { task, command, tty: query.flag('tty'), greets: query.flag('ws_handshake') };
}

/** Returns its token. */
export function parseGreeting(frame: Buffer): string {
  return parse(greetingSchema, frame, 'The handshake').auth_token;
}

/** An empty object is a heartbeat. */
export function parseInput(frame: Buffer): InputFrame {
  const { stdin, tty_size: size } = parse(inputSchema, frame, 'A frame');
  return {
    data: Buffer.from(stdin?.data ?? '', 'base64'),
    close: stdin?.close ?? false,
    size: size ? { rows: size.height ?? 0, columns: size.width ?? 0 } : null,
  };
}

export function outputFrames(output: { stdout: string; stderr: string; status: number | null }): object[] {
  const { status } = output;
  const frames = (['stdout', 'stderr'] as const).flatMap((stream) => [
    ...(output[stream] === '' ? [] : [{ [stream]: { data: output[stream] } }]),
    ...(status === null ? [] : [{ [stream]: { close: true } }]),
  ]);
  return status === null ? frames : [...frames, { exited: true, result: { exit_code: status || undefined } }];
}
