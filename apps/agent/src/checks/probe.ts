import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { once } from 'node:events';
import { connect, isIP } from 'node:net';
import type { CheckResult } from '#libs/client';
import { timeOfDayMs } from '#libs/clock';
import type { ResolvedCheck } from '#libs/domain';
import { MAX_TIMER_MS } from '../alarm.js';
import type { ScriptResult } from './script.js';

/** Enough of a failing answer to tell why, while every check of an allocation still fits one message. */
const MAX_OUTPUT_CHARACTERS = 512;
const FIRST_FAILING_STATUS = 400;

type Finding = Omit<CheckResult, 'timeMs'> & { readonly status: Exclude<CheckResult['status'], 'pending'> };

async function probeTcp({ address, port }: ResolvedCheck, signal: AbortSignal): Promise<Finding> {
  const socket = connect({ host: address, port, signal });
  await once(socket, 'connect');
  // Reading any greeting lets the connection end without a reset, which some servers would log or die of.
  socket.on('error', () => undefined);
  socket.resume().end();
  return { status: 'success', statusCode: null, output: 'nomad: tcp ok' };
}

async function startOfBody(response: IncomingMessage): Promise<string> {
  let text = '';
  try {
    for await (const chunk of response.setEncoding('utf8')) {
      text += String(chunk);
      if (text.length >= MAX_OUTPUT_CHARACTERS) break;
    }
  } catch {
    // The status decides, and it has arrived.
  }
  return text;
}

async function probeHttp(
  { address, port }: ResolvedCheck,
  http: NonNullable<ResolvedCheck['http']>,
  signal: AbortSignal,
): Promise<Finding> {
  const headers = http.headers.map(([name, values]) => [name, values.length === 1 ? values[0] : [...values]]);
  const request = (http.secure ? httpsRequest : httpRequest)({
    host: address,
    port,
    method: http.method,
    path: http.path.replace(/[^!-~]+/g, encodeURI),
    headers: { 'user-agent': 'Drover', ...Object.fromEntries(headers) },
    agent: false,
    signal,
    rejectUnauthorized: !http.skipVerify,
    ...(http.serverName !== '' && !isIP(http.serverName) && { servername: http.serverName }),
  });
  if (http.body !== '') request.setHeader('content-length', Buffer.byteLength(http.body));
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request.on('response', resolve).on('error', reject);
    request.on('close', () => reject(new Error('the connection closed without an answer'))).end(http.body);
  });
  const statusCode = response.statusCode ?? 0;
  if (statusCode >= FIRST_FAILING_STATUS) return { status: 'failure', statusCode, output: await startOfBody(response) };
  response.on('error', () => undefined).resume();
  return { status: 'success', statusCode, output: 'nomad: http ok' };
}

export type ScriptRunner = (script: NonNullable<ResolvedCheck['script']>, abort: AbortSignal) => Promise<ScriptResult>;

function findingOf({ status, output }: ScriptResult): Finding {
  return { status: status === 0 ? 'success' : status === 1 ? 'warning' : 'failure', statusCode: null, output };
}

/** Runs a check once. It never rejects, and leaves no socket open beyond the check's timeout. */
export async function probe(check: ResolvedCheck, runScript: ScriptRunner): Promise<Finding & CheckResult> {
  const signal = AbortSignal.timeout(Math.min(check.timeoutMs, MAX_TIMER_MS));
  const find = (): Promise<Finding> => {
    if (check.script) return runScript(check.script, signal).then(findingOf);
    return check.http ? probeHttp(check, check.http, signal) : probeTcp(check, signal);
  };
  const finding = await find().catch((error: NodeJS.ErrnoException): Finding => {
    const cause = signal.aborted ? `no answer within ${check.timeoutMs} ms` : error.message || error.code;
    return { status: 'failure', statusCode: null, output: `nomad: ${cause}` };
  });
  return { ...finding, output: finding.output.slice(0, MAX_OUTPUT_CHARACTERS), timeMs: timeOfDayMs() };
}
