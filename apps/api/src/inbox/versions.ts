import { ALLOCATION_VERSION, Fields, JOB_VERSION, NODE_VERSION } from '#libs/domain';
import { badRequest, quote } from '../http/index.js';
import type { CloudEvent } from './cloud-event.js';

/** Of every type of message, and of its data. */
const MESSAGE_VERSION = 1;

const TYPE_SUFFIX = /[./:@-]v?(\d+)$/;
/** `/v2/`, `.v2.json` or `?version=2` anywhere, or a bare number at the end. */
const IN_SCHEMA = /(?<![a-z\d])v(?:ersion)?[=:/-]?(\d+)|[/:@_-](\d+)(?:\.\d+){0,2}(?:\.json)?\/?$/gi;

const DOCUMENTS = { Job: JOB_VERSION, Node: NODE_VERSION };
const BARE_DOCUMENTS = new Map([
  ['drover.node.register', NODE_VERSION],
  ['drover.allocation.status', ALLOCATION_VERSION],
]);

export function checkVersion(what: string, version: unknown, newest: number): void {
  if (version === undefined || (typeof version !== 'object' && Number(version) <= newest)) return;
  const given = typeof version === 'number' ? version : quote(JSON.stringify(version));
  throw badRequest(`${what} has version ${given}, and this Drover knows up to ${newest}. A later release may read it.`);
}

/** The event's type without a version. Throws if any part of it says that it is from the future. */
export function currentType({ type, dataschema, data }: CloudEvent): string {
  checkVersion(`The type ${quote(type)}`, Number(TYPE_SUFFIX.exec(type)?.[1] ?? 0), MESSAGE_VERSION);
  for (const [, marked, bare] of dataschema?.matchAll(IN_SCHEMA) ?? []) {
    checkVersion(`The dataschema ${quote(dataschema ?? '')}`, Number(marked ?? bare), MESSAGE_VERSION);
  }
  const plain = type.replace(TYPE_SUFFIX, '');
  const body = new Fields(data);
  checkVersion('The data', body.get('v'), BARE_DOCUMENTS.get(plain) ?? MESSAGE_VERSION);
  for (const [name, newest] of Object.entries(DOCUMENTS)) checkVersion(name, body.object(name).get('v'), newest);
  return plain;
}
