import { readText } from '../files/read.js';
import type { Api } from '../remote/api.js';
import { printBytes } from '../terminal/bytes.js';
import { table } from '../terminal/layout.js';
import { print, report, show } from '../terminal/output.js';
import { status } from '../terminal/words.js';

interface Member {
  readonly Name: string;
  readonly Addr: string;
  readonly Port: number;
  readonly Status: string;
  readonly Tags: { readonly region: string; readonly build: string };
}

export async function listMembers(api: Api): Promise<void> {
  await show(await api.get<{ Members: Member[] }>('agent/members'), ({ Members }) =>
    table(Members, {
      Region: ({ Tags }) => Tags.region,
      Name: ({ Name }) => Name,
      Address: ({ Addr, Port }) => `${Addr}:${Port}`,
      Status: ({ Status }) => status(Status),
      Version: ({ Tags }) => Tags.build,
    }),
  );
}

export async function collectGarbage(api: Api): Promise<void> {
  report(await api.put('system/gc'), 'Collected what had finished. Its history stays.');
}

export async function callApi(
  api: Api,
  { method, data }: { method?: string; data?: string },
  path: string,
): Promise<void> {
  if (!/^\/?v1\//.test(path)) throw new Error(`The path must start with /v1/, not ${JSON.stringify(path)}.`);
  const text = data?.startsWith('@') ? await readText(data.slice(1)) : data;
  const body = text === undefined ? undefined : Buffer.from(text);
  await printBytes(api.bytes(path.replace(/^\/?v1\//, ''), { body }, method ?? (body ? 'PUT' : 'GET')));
  if (process.stdout.isTTY) print();
}
