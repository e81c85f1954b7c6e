import { createHash } from 'node:crypto';
import { z } from 'zod';
import { describeIssues, type Delivery } from '#libs/domain';
import { badRequest, checkJson, HttpError, MAX_BODY_BYTES, parseJson, quote } from '../http/index.js';

export const SPEC_VERSION = '1.0';
/** A source and an id enter the log, and an id is a key in Kafka. */
const MAX_ATTRIBUTE_LENGTH = 1024;

const attribute = z
  .string()
  .max(MAX_ATTRIBUTE_LENGTH)
  .refine((text) => !/[\p{Cc}\p{Cs}]/u.test(text), 'may not hold control characters');
const required = attribute.min(1);
const optional = attribute.nullish();

const identitySchema = z.object({ source: required, id: required });

export const attributesSchema = identitySchema.extend({
  specversion: z.literal(SPEC_VERSION),
  type: required,
  subject: optional,
  namespace: optional.describe("An extension: what `?namespace=` is to HTTP. It wins over the body's."),
  dataschema: optional.describe('If it names a version, that must be 1.'),
});

export type CloudEvent = z.infer<typeof attributesSchema> & { readonly data: unknown };

/** What a message is known by. */
export type Identity = Pick<Delivery, 'key' | 'source' | 'messageId'>;

/** Bytes with no source and id, so that nothing can be remembered of them. */
export interface Garbage {
  readonly identity: null;
  readonly error: string;
  /** Its id, if it has that at least. */
  readonly messageId: string | undefined;
  readonly hasSpecVersion: boolean;
}

export interface Message {
  readonly identity: Identity;
  /** The `type` attribute, not yet checked. */
  readonly type: unknown;
  /** Throws an `HttpError` that says what is wrong with it. */
  open(): CloudEvent;
}

type Attributes = Readonly<Record<string, unknown>>;

function isStructured(json: unknown): json is Attributes {
  return typeof json === 'object' && json !== null && Object.hasOwn(json, 'specversion');
}

function attempt(read: () => unknown): unknown {
  try {
    return read();
  } catch (error) {
    if (error instanceof HttpError) return error;
    throw error;
  }
}

/** Some SDKs send JSON as text, or as bytes. */
function dataOf({ data, data_base64: base64 }: Attributes): unknown {
  if (typeof base64 === 'string') return parseJson(Buffer.from(base64, 'base64'), 'data_base64');
  return typeof data === 'string' ? parseJson(Buffer.from(data), 'data') : data;
}

function open(attributes: Attributes, readData: () => unknown, bytes: number): CloudEvent {
  if (bytes > MAX_BODY_BYTES) throw badRequest(`The message takes ${bytes} bytes; the limit is ${MAX_BODY_BYTES}`);
  const { specversion } = attributes;
  if (typeof specversion === 'string' && specversion !== SPEC_VERSION) {
    throw badRequest(
      `Unknown specversion ${quote(specversion)}: this Drover reads CloudEvents version ${SPEC_VERSION}`,
    );
  }
  const parsed = attributesSchema.safeParse(attributes);
  if (!parsed.success) throw badRequest(invalid(parsed.error));
  const data = readData();
  if (data instanceof HttpError) throw data;
  checkJson(data);
  return { ...parsed.data, data: data ?? undefined };
}

function invalid(error: z.ZodError): string {
  return `Invalid CloudEvent: ${describeIssues(error).join('; ')}`;
}

/** Half of a SHA-256, which is short to keep and still never collides. */
function keyOf(source: string, id: string): string {
  return createHash('sha256').update(`${source}\n${id}`).digest().toString('base64url', 0, 16);
}

export function garbage(error: string): Garbage {
  return { identity: null, error, messageId: undefined, hasSpecVersion: false };
}

/** The attributes that `ce-` or `ce_` headers give. Their names are in lower case. */
export function binaryAttributes(headers: Iterable<readonly [name: string, value: string]>): Attributes {
  const own = [...headers].filter(([name]) => /^ce[-_]/.test(name));
  return Object.fromEntries(own.map(([name, value]) => [name.slice('ce-'.length), value]));
}

/** A JSON body with `specversion` is a structured event, whatever the headers say. */
export function readMessage(body: Buffer, inHeaders: Attributes): Message | Garbage {
  const json = attempt(() => parseJson(body, 'The message'));
  const attributes = isStructured(json) ? json : inHeaders;
  const identity = identitySchema.safeParse(attributes);
  if (identity.success) {
    const { source, id } = identity.data;
    return {
      identity: { key: keyOf(source, id), source, messageId: id },
      type: attributes.type,
      open: () => open(attributes, () => (isStructured(json) ? dataOf(json) : json), body.length),
    };
  }
  const messageId = required.safeParse(attributes.id).data;
  if (isStructured(attributes)) return { ...garbage(invalid(identity.error)), messageId, hasSpecVersion: true };
  if (json instanceof HttpError) return { ...garbage(`Not a CloudEvent. ${json.message}`), messageId };
  if (Array.isArray(json)) return garbage('Drover takes no batch of CloudEvents: send each by itself');
  return {
    ...garbage('Not a CloudEvent: neither its body nor its headers have a specversion'),
    messageId: messageId ?? identitySchema.pick({ id: true }).safeParse(json).data?.id,
  };
}
